// The sandboxed frames that hold crawled pages: the one in view, and behind it the next, loaded ahead.

import { $, make } from "./dom.js";
import { address } from "./server.js";

const frames = new Map();
let shown = null;

export function showPage(id, upcoming) {
  for (const [each, frame] of frames) {
    if ((each === id || each === upcoming) && !frame.hasFailed) continue;
    frame.remove();
    frames.delete(each);
  }
  shown = id === undefined ? null : frameOf(id);
  for (const frame of frames.values()) {
    frame.classList.toggle("shown", frame === shown);
    if (frame !== shown || !frame.clientHeight) frame.isOpened = false;
  }
  openOnContent();
  if (upcoming !== null) requestAnimationFrame(() => setTimeout(frameOf, 0, upcoming)); // once this one is painted
}

export const forgetPages = () => showPage(undefined, null);

// No key may label a page that has not been seen.
export const isPageVisible = () => shown?.classList.contains("loaded");

export function scrollPage(screens) {
  if (isPageVisible()) shown.contentWindow.scrollBy(0, screens * shown.clientHeight);
}

function frameOf(id) {
  if (frames.has(id)) return frames.get(id);
  const frame = make("iframe");
  frame.sandbox = "allow-same-origin"; // so that our keys can scroll it; without allow-scripts it can do nothing
  frame.title = "The crawled page";
  frame.tabIndex = -1;
  frame.src = address(`/pages/${id}`);
  frame.onload = () => {
    frame.hasFailed = frame.contentDocument?.contentType !== "text/html"; // the next answer of the server tries again
    if (frame.hasFailed) return;
    frame.classList.add("loaded");
    openOnContent();
  };
  frames.set(id, frame);
  $("frames").append(frame);
  return frame;
}

// Each time that the frame comes into view, since only then has it the size at which it is seen.
function openOnContent() {
  if (!isPageVisible() || shown.isOpened || !shown.clientHeight) return;
  shown.isOpened = true;
  const top = shown.contentDocument.querySelector("[data-start]")?.getBoundingClientRect().top;
  if (top !== undefined) shown.contentWindow.scrollBy(0, top - 6);
}

// A click in the frame would take the keyboard with it.
addEventListener("blur", () => {
  setTimeout(() => {
    if (document.activeElement?.tagName !== "IFRAME") return;
    document.activeElement.blur();
    window.focus();
  });
});

// So what is selected in the frame has to be copied from here.
addEventListener("copy", (event) => {
  const text = isPageVisible() && String(shown.contentDocument.getSelection());
  if (!text || String(getSelection()) || event.target.closest?.("input")) return;
  event.clipboardData.setData("text/plain", text);
  event.preventDefault();
});
