// Lists of pages to tick: the groups, pages like another, and the labelled pages.

import { $, counted, make, namesOf, summary, tag, whenChanged } from "./dom.js";
import { act, get, state } from "./server.js";

const TITLES = { kind: "Overview", subject: "Overview", like: "More like this", labelled: "Labelled pages" };

export let list = null; // its name, its rows, and the row whose page is in view

const changed = () => dispatchEvent(new Event("listchange"));

export async function openList(name, like = []) {
  const opened = (list = { name, rows: [], cursor: null, provisional: false });
  $("list").replaceChildren(make("p", "empty", "Working…"));
  changed();
  const answer = await get(`/lists/${name}`, like.map((page) => ["id", page.id]));
  if (list !== opened) return;
  const sections = answer.sections?.map(section) ?? [];
  $("list").replaceChildren(...(list.rows.length ? sections : [make("p", "empty", answer.error ?? "No pages.")]));
  $("list").scrollTop = 0;
  list.provisional = answer.provisional;
  changed();
}

// Goes on with the page that is named, or else with the model's choice.
export function closeList(url = null) {
  const hadOpened = list?.cursor;
  list = null;
  if (url !== null || hadOpened) act("show", { show: url });
  changed();
}

function section({ name, size, pages }) {
  const heading = make("h3", "", make("span", "", name), size === null ? "" : make("i", "", counted(size, "page")));
  return make("section", "", heading, make("div", "rows", ...pages.map(row)));
}

function row(page) {
  const box = Object.assign(make("input"), { type: "checkbox", ariaLabel: `Tick ${page.title || page.url}`, onchange: changed });
  const [tags, text] = [make("span"), page.guess ? { ...page, snippet: `Looks like ${page.guess} · ${page.snippet}` } : page];
  const element = Object.assign(make("div", "row", make("label", "", box), summary(text, tags)), { page, box, tags });
  element.lastChild.onclick = () => openRow(element);
  list.rows.push(element);
  return element;
}

// The cursor follows the page that the server shows, so that no row is marked for a page that is not in view.
function openRow(element) {
  list.wanted = element;
  if (element) act("show", { show: element.page.url });
}

export function moveCursor(step) {
  const from = list.rows.indexOf(list.wanted ?? list.cursor);
  openRow(list.rows[from < 0 ? 0 : from + step]);
}

export function rowAfterCursor() {
  list.wanted = list.rows[list.rows.indexOf(list.cursor) + 1] ?? list.cursor;
  return list.wanted;
}

export const tickCursor = () => list.cursor?.box.click();
export const tickedPages = () => list?.rows.filter((each) => each.box.checked).map((each) => each.page) ?? [];

export function untickAll() {
  for (const each of list?.rows ?? []) each.box.checked = false;
  changed();
}

export function followPage() {
  if (!list || !(list.cursor || list.wanted)) return;
  const cursor = [list.wanted, list.cursor, ...list.rows].find((each) => each?.page.url === state.page?.url) ?? null;
  if (cursor === list.wanted) list.wanted = null;
  if (cursor === list.cursor) return;
  list.cursor?.classList.remove("selected");
  list.cursor = cursor;
  cursor?.classList.add("selected");
  requestAnimationFrame(() => cursor?.scrollIntoView({ block: "nearest" }));
}

export function drawList() {
  $("list").hidden = $("list-bar").hidden = !list;
  if (!list) return;
  $("list").className = list.name;
  whenChanged(drawBar, list.name, hint());
  const names = namesOf(state);
  for (const each of list.rows) {
    const label = state.labels[each.page.id] ?? "";
    if (each.tags.textContent !== label) each.tags.replaceChildren(tag(label, names));
  }
}

function drawBar(name, text) {
  $("list-title").textContent = TITLES[name];
  $("list-hint").textContent = text;
  $("groupings").hidden = !["kind", "subject"].includes(name);
  for (const id of ["kind", "subject"]) $(id).ariaPressed = id === name;
}

function hint() {
  if (list.provisional && state.encoded === null) return "The encoder has finished. Click “By subject” for better groups.";
  if (list.provisional) return "These groups go by words alone until the encoder has finished.";
  if (!namesOf(state).some(Boolean)) return "Add a class, tick a few pages, and choose it. Click a title to see its page.";
  return "Tick pages and choose their class. A click, ↑ or ↓ shows a page, and Space ticks it.";
}

for (const id of ["kind", "subject"]) $(id).onclick = () => openList(id);
