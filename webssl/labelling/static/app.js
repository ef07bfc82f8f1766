// Keys and clicks to actions on the server. The page moves on only once the server has saved.

import { $, CLASS_KEYS, draw, make, showMessage } from "./draw.js";
import { forgetPages, isPageVisible, scrollPage, showPage } from "./frames.js";
import { setUpSearch } from "./search.js";

const POLL = 500; // ms
const GONE = "webssl label has stopped. The labels so far are saved: run the command again to go on.";
const SCROLLS = { ArrowDown: 0.15, ArrowUp: -0.15, PageDown: 0.9, PageUp: -0.9, " ": 0.9 };

let state = null;
let pending = 0;
let actions = 0;
let lastAction = Promise.resolve();

function show(newState) {
  // A guess stays while its page is in view, or it could change just as Enter accepts it.
  if (state?.page?.guess && state.page.url === newState.page?.url) newState.page.guess = state.page.guess;
  state = newState;
  draw(state);
  showPage(state.page?.id, state.upcoming);
}

// Actions reach the server one at a time, in order. Each resolves to whether it was done.
function act(action, fields = {}) {
  pending++;
  actions++;
  lastAction = lastAction.then(() => send(action, fields)).finally(() => pending--);
  return lastAction;
}

async function send(action, fields) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(fields) };
  const answer = await fetch(`/actions/${action}`, options).then((response) => response.json()).catch(() => ({ error: GONE }));
  showMessage("error", answer.error);
  if (!answer.error) show(answer);
  return !answer.error;
}

// Brings in new guesses, and edits made to the file elsewhere.
async function poll() {
  const before = pending ? -1 : actions;
  const answer = await fetch("/state").then((response) => response.json()).catch(() => null);
  if (!answer || answer.error) {
    showMessage("error", answer?.error ?? GONE);
  } else if (before === actions) {
    if ($("error").textContent === GONE) reconnect();
    show(answer);
  }
  setTimeout(poll, POLL);
}

function reconnect() {
  showMessage("error", null);
  state = null; // the new server may hold another crawl, and other classes
  forgetPages();
}

function decide(action, fields) {
  if (state?.page && !pending && (action === "skip" || isPageVisible())) act(action, { url: state.page.url, ...fields });
}

function labelAs(place) {
  if (state?.classes[place]) decide("label", { name: state.classes[place].name });
}

function startRenaming(row) {
  const old = row.dataset.name;
  const input = Object.assign(make("input"), { value: old, ariaLabel: `New name for ${old}` });
  input.onblur = () => input.remove();
  input.onkeydown = async (event) => {
    if (event.key === "Enter" && !event.isComposing && (await act("rename", { old, name: input.value }))) input.blur();
  };
  row.append(input);
  input.focus();
  input.select();
}

const COMMANDS = {
  Enter: () => labelAs(state?.page?.guess?.[0]),
  s: () => decide("skip"),
  u: () => act("undo"),
  n: () => $("new-class").focus(),
  "/": () => $("search").focus(),
};

addEventListener("keydown", (event) => {
  if (event.target.tagName === "INPUT") return event.key === "Escape" && event.target.blur();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.tagName === "BUTTON" && ["Enter", " "].includes(event.key)) return; // reached with Tab
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const place = key.length === 1 ? CLASS_KEYS.indexOf(key) : -1;
  if (!(key in SCROLLS || key in COMMANDS || place >= 0)) return;
  event.preventDefault();
  if (key in SCROLLS) scrollPage(SCROLLS[key]);
  else if (event.repeat) return; // a key held down would label pages unseen
  else if (key in COMMANDS) COMMANDS[key]();
  else labelAs(place);
});

// A clicked button does not keep the focus, so Enter still means the guess.
addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());

$("guess").onclick = COMMANDS.Enter;
$("skip").onclick = COMMANDS.s;
$("undo").onclick = COMMANDS.u;
$("revisit").onclick = () => act("revisit");
$("classes").onclick = (event) => {
  const row = event.target.closest("li");
  if (event.target.closest(".rename")) startRenaming(row);
  if (event.target.closest(".choose")) decide("label", { name: row.dataset.name });
};
$("add").onsubmit = (event) => {
  event.preventDefault();
  const name = $("new-class").value;
  $("new-class").value = "";
  $("new-class").blur();
  if (name) act("add", { name });
};
setUpSearch(() => state?.classes.map((each) => each.name) ?? [], (url) => act("show", { url }));
poll();
