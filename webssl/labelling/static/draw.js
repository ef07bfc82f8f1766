// Draws the server's state: the page in view and the panel beside it.

import { $, counted, make, namesOf, number, percent, showMessage, tag, tinted, whenChanged } from "./dom.js";
import { CLASS_KEYS } from "./keys.js";

const SETTLED = 0.02;
const SETTLING = 0.05;

export function draw(state, { hasPage, inList, ticked }) {
  const [page, names] = [hasPage ? state.page : null, namesOf(state)];
  const label = page && state.labels[page.id];
  const guess = ticked ? null : page?.guess;
  whenChanged(drawPage, page && { ...page, guess: null }, label, names);
  whenChanged(drawGuess, guess, names, guess ? "" : whyNoGuess(state, page, label, ticked));
  whenChanged(drawClassRows, names);
  whenChanged(drawLastStep, state.last, names);
  whenChanged(drawChanges, state.changes, state.labelsApart);
  whenChanged(drawTotals, state.labelled, state.pages, state.skipped, state.file);
  state.classes.forEach((each, place) => drawClassFigures($("classes").children[place], each, guess?.name === each.name));
  $("training").textContent = state.training ? "learning" : state.encoded === null ? "" : `encoding ${percent(state.encoded)}`;
  $("done").hidden = Boolean(state.page) || inList;
  $("revisit").hidden = !state.skipped;
  $("skip").disabled = !page || inList;
  $("more").disabled = !page && !ticked;
  $("edit").disabled = !names.some(Boolean);
  showMessage("warning", state.warning);
  const lost = `${state.file} was saved elsewhere without ${counted(state.lost, "label")} that it had. Was that an older copy?`;
  showMessage("lost", state.lost ? lost : null);
}

function drawTotals(labelled, pages, skipped, file) {
  const rest = ` of ${number(pages)} labelled${skipped ? ` · ${number(skipped)} skipped` : ""} · ${file}`;
  $("totals").replaceChildren(make("b", "", number(labelled)), rest);
}

function drawPage(page, label, names) {
  $("page").hidden = !page;
  if (!page) return;
  const unlabel = Object.assign(make("button", "unlabel", "×"), { title: "Take the label away (Delete)" });
  const shown = tag(label, names);
  if (shown) shown.append(unlabel);
  $("title").replaceChildren(shown, page.title || "(no title)");
  $("url").textContent = $("url").title = page.url;
  const anchors = page.anchors.map(([text, count]) => make("li", "", text, count > 1 ? make("i", "", `×${count}`) : ""));
  if (page.moreAnchors) anchors.push(make("li", "plain", `and ${number(page.moreAnchors)} more`));
  $("anchors").replaceChildren(...anchors);
  $("links").hidden = !anchors.length;
}

function whyNoGuess(state, page, label, ticked) {
  if (ticked) return `Choose a class for the ${counted(ticked, "ticked page")}.`;
  if (!state.classes.some((each) => each.name)) return "None yet. Add your classes below.";
  if (state.classes.filter((each) => each.count).length < 2) return "None yet. Label pages of two classes.";
  if (label) return "This page has a label. Choose a class to change it.";
  return !page ? "No page is in view." : state.training ? "Coming…" : "None for this page.";
}

function drawGuess(guess, names, hint) {
  $("guess").disabled = !guess;
  if (!guess) return $("guess").replaceChildren(hint);
  const parts = [make("b", "", guess.name), make("span", "", make("kbd", "", "Enter"), `${percent(guess.confidence)} sure`)];
  tinted($("guess"), names.indexOf(guess.name)).replaceChildren(...parts);
}

function drawClassRows(names) {
  const count = names.filter(Boolean).length;
  $("class-count").textContent = count > 1 ? `${count} classes` : "Classes";
  $("classes").replaceChildren(...names.map(classRow));
}

function classRow(name, place) {
  const key = make("kbd", "", CLASS_KEYS[place]?.toUpperCase() ?? "·");
  const choose = make("button", "choose", key, make("span", "name", name), make("span", "count"), make("span", "share"));
  const pencil = make("button", "pencil", "✎");
  pencil.title = pencil.ariaLabel = `Rename, merge or remove ${name}`;
  const row = tinted(make("li", "", choose, pencil), place);
  row.dataset.name = name;
  row.hidden = !name; // a removed class leaves a gap, so that the others keep their keys
  return row;
}

function drawClassFigures(row, { count, share }, isGuess) {
  for (const [part, text] of [[".count", number(count)], [".share", share === null ? "–" : percent(share)]]) {
    if (row.querySelector(part).textContent !== text) row.querySelector(part).textContent = text;
  }
  row.style.setProperty("--share", `${(share ?? 0) * 100}%`);
  row.classList.toggle("guessed", isGuess);
}

function drawLastStep(last, names) {
  $("undo").disabled = !last;
  $("last").replaceChildren(...(last ? [tag(last.label, names), last.text] : ["Nothing to undo"]));
}

function drawChanges(changes, labelsApart) {
  $("progress").hidden = !changes.length;
  if (!changes.length) return;
  const highest = Math.max(2 * SETTLING, ...changes.map(([, change]) => change));
  $("changes").replaceChildren(...changes.map(([labels, change]) => changeBar(labels, change, highest)));
  const change = changes.at(-1)[1];
  const verdict = change < SETTLED ? "Hardly." : change < SETTLING ? "A little." : "Yes.";
  $("verdict").replaceChildren(make("b", "", verdict), ` The last ${labelsApart} changed ${percent(change)} of guesses.`);
}

function changeBar(labels, change, highest) {
  const bar = make("span", change < SETTLED ? "settled" : "");
  bar.style.height = `${(100 * change) / highest}%`;
  bar.title = `${percent(change)} at ${labels} labels`;
  return bar;
}
