// Keys and clicks to actions on the server.

import { editClass } from "./classes.js";
import { $, counted, namesOf } from "./dom.js";
import { draw } from "./draw.js";
import { forgetPages, isPageVisible, scrollPage, showPage } from "./frames.js";
import { CLASS_KEYS, keyListener } from "./keys.js";
import {
  closeList, drawList, followPage, list, moveCursor, openList, rowAfterCursor, tickCursor, tickedPages, untickAll,
} from "./lists.js";
import { setUpSearch } from "./search.js";
import { act, connect, pending, state } from "./server.js";

function redraw(old = state) {
  if (old && old.run !== state.run) {
    forgetPages(); // the new server may hold another crawl
    closeList();
  }
  if (!old && !state.labelled) openList("kind");
  followPage();
  draw(state, { hasPage: hasPage(), inList: Boolean(list), ticked: tickedPages().length });
  drawList();
  showPage(state.page?.id, state.upcoming);
}

// Beside a list, a page is in view only once its row has been opened.
const hasPage = () => Boolean(state.page) && (!list || list.cursor?.page.url === state.page.url);
const canDecide = () => !pending && hasPage() && isPageVisible();

async function labelAs(name) {
  const ticked = tickedPages();
  if (pending || !(ticked.length || canDecide())) return;
  const pages = ticked.length ? ticked : [state.page];
  const fields = { name, pages: Object.fromEntries(pages.map((page) => [page.url, state.labels[page.id] ?? ""])) };
  const next = list?.cursor && (ticked.length || !name ? list.cursor : rowAfterCursor());
  if (next) fields.show = next.page.url;
  const what = pages.length > 1 ? counted(pages.length, "page") : pages[0].title || pages[0].url;
  if (!(await act("label", fields, `${name ? `“${name}”` : "no label"} for ${what}`))) untickAll();
}

function moreLikeThis() {
  const pages = tickedPages().length ? tickedPages() : hasPage() ? [state.page] : [];
  if (pages.length) openList("like", pages);
}

const COMMANDS = {
  Enter: () => state.page?.guess && !tickedPages().length && labelAs(state.page.guess.name),
  Delete: () => (tickedPages().length || state.page?.id in state.labels) && labelAs(""),
  s: () => !list && !pending && state.page && act("skip", { url: state.page.url }, "the skip"),
  u: () => act("undo", {}, "the undo"),
  m: moreLikeThis,
  o: () => openList(list?.name === "kind" ? "subject" : "kind"),
  l: () => openList("labelled"),
  n: () => $("new-class").focus(),
  r: () => editClass(),
  "/": () => $("search").focus(),
  Escape: () => closeList(),
  ArrowDown: () => (list ? moveCursor(1) : scrollPage(0.15)),
  ArrowUp: () => (list ? moveCursor(-1) : scrollPage(-0.15)),
  " ": () => (list ? tickCursor() : scrollPage(0.9)),
  PageDown: () => scrollPage(0.9),
  PageUp: () => scrollPage(-0.9),
};

const onKey = keyListener((key) => {
  if (!state) return null;
  const name = key.length === 1 && namesOf(state)[CLASS_KEYS.indexOf(key)];
  return name ? () => labelAs(name) : COMMANDS[key];
});
addEventListener("keydown", onKey);
addEventListener("listchange", () => redraw());

const BUTTONS = { guess: "Enter", skip: "s", undo: "u", more: "m", overview: "o", labelled: "l", edit: "r", "close-list": "Escape" };
for (const [id, key] of Object.entries(BUTTONS)) $(id).onclick = COMMANDS[key];
$("revisit").onclick = () => act("revisit");
$("restore").onclick = () => act("restore", {}, "the labels to put back");
$("forget").onclick = () => act("forget");
$("title").onclick = (event) => event.target.closest(".unlabel") && !tickedPages().length && labelAs("");
$("classes").onclick = (event) => {
  const name = event.target.closest("li")?.dataset.name;
  if (event.target.closest(".pencil")) editClass(name);
  if (event.target.closest(".choose")) labelAs(name);
};
setUpSearch((url) => closeList(url));
connect(redraw);
