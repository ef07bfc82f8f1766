// The search box and its list of results.

import { $, make, tinted } from "./draw.js";

const TYPING_PAUSE = 120; // ms

export function setUpSearch(classNames, open) {
  let timer;
  let searching = Promise.resolve();
  const start = () => {
    clearTimeout(timer);
    timer = null;
    searching = search(classNames()).catch(close); // the page's next poll says that the server has gone
  };
  const choose = (row) => {
    if (!row) return;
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
    if (!["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return;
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

async function search(names) {
  const query = $("search").value;
  const found = await (await fetch(`/search?q=${encodeURIComponent(query)}`)).json();
  if (query !== $("search").value || document.activeElement !== $("search")) return;
  const rows = found.pages.map((page) => resultRow(page, names));
  const shown = found.total > rows.length ? `; the first ${rows.length} are listed` : "";
  const summary = `${found.total.toLocaleString("en")} ${found.total === 1 ? "page" : "pages"} found${shown}`;
  $("results").replaceChildren(make("p", "", summary), ...rows);
  $("results").hidden = !query.trim();
  (rows.find((_, index) => found.pages[index].label === null) ?? rows[0])?.classList.add("selected");
}

function resultRow(page, names) {
  const label = page.label === null ? "" : tinted(make("span", "tag", names[page.label]), page.label);
  const lines = [make("b", "", label, page.title || "(no title)"), make("code", "", page.url), make("span", "", page.snippet)];
  const row = make("div", "result", ...lines);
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
