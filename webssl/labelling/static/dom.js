// Small helpers for drawing. Text from pages goes in as text nodes, never as HTML.

export const $ = (id) => document.getElementById(id);

export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

export function showMessage(id, text) {
  const span = $(id).firstElementChild;
  if (span.textContent !== (text ?? "")) span.textContent = text ?? "";
  $(id).hidden = !text;
}

// The golden angle keeps any number of hues apart.
export function tinted(element, place) {
  element.style.setProperty("--hue", (215 + place * 137.5) % 360);
  return element;
}

export const tag = (name, names) => (name ? tinted(make("span", "tag", name), names.indexOf(name)) : "");
export const namesOf = (state) => state.classes.map((each) => each.name);
export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);

// A part is drawn again only when its data changes, so that a click or a selection in it survives.
const drawn = new Map();
export function whenChanged(drawPart, ...data) {
  const text = JSON.stringify(data);
  if (drawn.get(drawPart) !== text) drawPart(...data);
  drawn.set(drawPart, text);
}

// A page as it stands in any list.
export const summary = (page, ...tags) =>
  make("div", "summary", make("b", "", ...tags, page.title || "(no title)"), make("code", "", page.url), make("span", "", page.snippet));
