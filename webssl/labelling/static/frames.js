// The sandboxed frames that hold crawled pages: the one in view, and behind it the next, loaded ahead.

import { $, make } from "./draw.js";

const frames = new Map();
let shown = null;

export function showPage(id, upcoming) {
  for (const [each, frame] of frames) {
    if (each === id || each === upcoming) continue;
    frame.remove();
    frames.delete(each);
  }
  shown = id === undefined ? null : frameOf(id);
  for (const frame of frames.values()) frame.classList.toggle("shown", frame === shown);
  if (upcoming !== null) requestAnimationFrame(() => setTimeout(frameOf, 0, upcoming)); // once this one is painted
}

export function forgetPages() {
  showPage(undefined, null);
}

// No key may label a page that has not been seen.
export const isPageVisible = () => shown?.classList.contains("loaded");

export function scrollPage(screens) {
  shown?.contentWindow.scrollBy(0, screens * shown.clientHeight);
}

function frameOf(id) {
  if (frames.has(id)) return frames.get(id);
  const frame = make("iframe");
  frame.sandbox = "allow-same-origin"; // so that our keys can scroll it; without allow-scripts it can do nothing
  frame.title = "The crawled page";
  frame.tabIndex = -1;
  frame.src = `/pages/${id}`;
  frame.onload = () => {
    skipMenus(frame);
    frame.classList.add("loaded");
  };
  frames.set(id, frame);
  $("frames").append(frame);
  return frame;
}

// Without its own styles, a page may open with screens of menus.
function skipMenus(frame) {
  const page = frame.contentDocument;
  const start = page?.querySelector("main h1, article h1") ?? page?.querySelector("main, [role=main]");
  const top = start?.getBoundingClientRect().top;
  if (top > frame.clientHeight / 2) frame.contentWindow.scrollTo(0, top - frame.clientHeight / 10);
}

// A click in the frame would take the keyboard with it.
addEventListener("blur", () => {
  setTimeout(() => {
    if (document.activeElement?.tagName !== "IFRAME") return;
    document.activeElement.blur();
    window.focus();
  });
});
