// Draws the server's state. Text from pages goes in as text nodes, never as HTML.

export const CLASS_KEYS = "1234567890abcdefghijklmopqrtvwxyz"; // without n, s and u
const SETTLED = 0.02;
const SETTLING = 0.05;

export const $ = (id) => document.getElementById(id);

export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

export function showMessage(id, text) {
  if ($(id).textContent !== (text ?? "")) $(id).textContent = text ?? "";
  $(id).hidden = !text;
}

// The golden angle keeps any number of hues apart.
export function tinted(element, place) {
  element.style.setProperty("--hue", (215 + place * 137.5) % 360);
  return element;
}

const number = (count) => count.toLocaleString("en");
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);

// A part is drawn again only when its data changes, so that a click or a selection in it survives.
const drawn = new Map();
function whenChanged(drawPart, ...data) {
  const text = JSON.stringify(data);
  if (drawn.get(drawPart) !== text) drawPart(...data);
  drawn.set(drawPart, text);
}

export function draw(state) {
  const { page, classes } = state;
  const names = classes.map((each) => each.name);
  whenChanged(drawPage, page && { ...page, guess: null }, names);
  whenChanged(drawGuess, page?.guess, names, Boolean(page));
  whenChanged(drawClassRows, names);
  whenChanged(drawLastStep, state.last, names);
  whenChanged(drawChanges, state.changes, state.labelsApart);
  classes.forEach((each, place) => drawClassFigures($("classes").children[place], each, page?.guess?.[0] === place));
  const skipped = state.skipped ? ` · ${number(state.skipped)} skipped` : "";
  const rest = ` of ${number(state.pages)} labelled${skipped} · saved in ${state.file}`;
  $("totals").replaceChildren(make("b", "", number(state.labelled)), rest);
  $("training").hidden = !state.training;
  $("revisit").hidden = !state.skipped;
  showMessage("warning", state.warning);
}

function drawPage(page, names) {
  $("done").hidden = Boolean(page);
  $("about").hidden = $("frames").hidden = $("skip").disabled = !page;
  if (!page) return;
  const label = page.label === null ? [] : [tinted(make("span", "tag", names[page.label]), page.label)];
  $("title").replaceChildren(...label, page.title || "(no title)");
  $("url").textContent = $("url").title = page.url;
  const anchors = page.anchors.map(([text, count]) => make("li", "", text, count > 1 ? make("i", "", `×${count}`) : ""));
  if (page.moreAnchors) anchors.push(make("li", "plain", `and ${number(page.moreAnchors)} more`));
  $("anchors").replaceChildren(...(anchors.length ? anchors : [make("li", "plain", "no link in the crawl")]));
}

function drawGuess(guess, names, hasPage) {
  $("guess").disabled = !guess;
  if (!guess) {
    const hint = names.length < 2 ? "Add your classes below, and label a page of each." : "Label pages of two classes.";
    return $("guess").replaceChildren(hasPage ? `None yet. ${hint} Search finds examples.` : "None.");
  }
  const [place, confidence] = guess;
  const parts = [make("b", "", names[place]), make("span", "", `${percent(confidence)} sure`), make("kbd", "", "Enter")];
  tinted($("guess"), place).replaceChildren(...parts);
}

function drawClassRows(names) {
  $("classes").replaceChildren(...names.map(classRow));
}

function classRow(name, place) {
  const key = make("kbd", "", CLASS_KEYS[place]?.toUpperCase() ?? "·");
  const choose = make("button", "choose", key, make("span", "name", name), make("span", "count"), make("span", "share"));
  const rename = make("button", "rename", "✎");
  rename.title = rename.ariaLabel = `Rename ${name}`;
  const row = tinted(make("li", "", choose, rename), place);
  row.dataset.name = name;
  return row;
}

function drawClassFigures(row, { count, share }, isGuess) {
  row.querySelector(".count").textContent = number(count);
  row.querySelector(".share").textContent = share === null ? "–" : percent(share);
  row.style.setProperty("--share", `${(share ?? 0) * 100}%`);
  row.classList.toggle("guessed", isGuess);
}

function drawLastStep(last, names) {
  $("undo").disabled = !last;
  if (!last) return $("last").replaceChildren();
  const what = last.label === null ? make("b", "", "Skipped ") : tinted(make("span", "tag", names[last.label]), last.label);
  $("last").replaceChildren(what, last.title);
}

function drawChanges(changes, labelsApart) {
  const highest = Math.max(2 * SETTLING, ...changes.map(([, change]) => change));
  $("changes").hidden = !changes.length;
  $("changes").replaceChildren(...changes.map(([labels, change]) => changeBar(labels, change, highest)));
  if (!changes.length) return $("verdict").replaceChildren(`Shown ${labelsApart} labels after the first guess.`);
  const change = changes.at(-1)[1];
  const verdict = change < SETTLED ? "Hardly." : change < SETTLING ? "A little." : "Yes.";
  const detail = ` The last ${labelsApart} labels changed the guess for ${percent(change)} of the other pages.`;
  $("verdict").replaceChildren(make("b", "", verdict), detail);
}

function changeBar(labels, change, highest) {
  const bar = make("span", change < SETTLED ? "settled" : "");
  bar.style.height = `${(100 * change) / highest}%`;
  bar.title = `${percent(change)} at ${labels} labels`;
  return bar;
}
