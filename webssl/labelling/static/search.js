// The search box and its list of results.

import { $, counted, make, namesOf, summary, tag } from "./dom.js";
import { get, state } from "./server.js";

const TYPING_PAUSE = 120; // ms

export function setUpSearch(open) {
  let timer;
  let searching = Promise.resolve();
  const start = () => {
    clearTimeout(timer);
    timer = null;
    searching = search();
  };
  const choose = (row) => {
    if (!row || $("results").hidden) return;
    close();
    open(row.dataset.url);
  };
  $("search").oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(start, TYPING_PAUSE);
  };
  $("search").onfocus = () => {
    $("search").select();
    start();
  };
  $("search").onblur = close;
  $("search").onkeydown = async (event) => {
    if (!["ArrowDown", "ArrowUp", "Enter"].includes(event.key) || event.isComposing) return;
    event.preventDefault();
    if (timer) start();
    await searching;
    if (event.key === "Enter") choose(selected());
    else move(event.key === "ArrowDown" ? "nextElementSibling" : "previousElementSibling");
  };
  $("results").onmousedown = (event) => event.preventDefault(); // the box keeps the focus
  $("results").onclick = (event) => choose(event.target.closest(".result"));
}

const selected = () => $("results").querySelector(".selected");

function close() {
  $("results").hidden = true;
  $("search").blur();
}

async function search() {
  const query = $("search").value;
  if (query.trim() && $("results").hidden && document.activeElement === $("search")) {
    $("results").replaceChildren(make("p", "", "Searching…")); // the first search builds the index
    $("results").hidden = false;
  }
  const { pages = [], total, error } = await get("/search", [["q", query]]);
  if (query !== $("search").value || document.activeElement !== $("search")) return;
  const shown = total > pages.length ? `; the first ${pages.length} are listed` : "";
  $("results").replaceChildren(make("p", "", error ?? `${counted(total, "page")} found${shown}`), ...pages.map(resultRow));
  $("results").hidden = !query.trim();
  $("results").querySelector(".result")?.classList.add("selected");
}

function resultRow(page) {
  const row = make("div", "result", summary(page, tag(state.labels[page.id], namesOf(state))));
  row.dataset.url = page.url;
  return row;
}

function move(sibling) {
  const row = selected()?.[sibling];
  if (!row?.classList.contains("result")) return;
  selected().classList.remove("selected");
  row.classList.add("selected");
  row.scrollIntoView({ block: "nearest" });
}
