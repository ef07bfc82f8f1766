// The line to the server. The page moves on only once the server has saved, and says so plainly when it has not.

import { $, showMessage } from "./dom.js";

const POLL = 500; // ms
const PATIENCE = 20_000; // ms
const GONE = "webssl label does not answer. If it has stopped, run the command again: this tab will carry on.";

// A reloaded tab keeps its id. A duplicated one, which gets a copy of the storage, finds none there.
const tab = sessionStorage.tab ?? crypto.randomUUID();
addEventListener("pageshow", () => delete sessionStorage.tab);
addEventListener("pagehide", () => (sessionStorage.tab = tab));
const token = new URLSearchParams(location.search).get("token");

export let state = null;
export let pending = 0;
let onState;
let lastAction = Promise.resolve();
let unsaved = null;

export const address = (path, query = []) => `${path}?${new URLSearchParams([["token", token], ["tab", tab], ...query])}`;

export const get = (path, query, options) =>
  fetch(address(path, query), options).then((response) => response.json()).catch(() => ({ error: GONE }));

export function connect(listener) {
  onState = listener;
  poll();
}

// Actions reach the server one at a time, in order. Each resolves to the reason why it failed, if it did.
// A failure is reported here if the action has a description, and is otherwise the caller's to show.
export function act(action, fields = {}, description = null) {
  pending++;
  lastAction = lastAction.then(() => send(action, fields, description)).finally(() => pending--);
  return lastAction;
}

async function send(action, fields, description) {
  const id = crypto.randomUUID();
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(fields) };
  const answer = await get(`/actions/${action}`, [["action", id], ...showing()], { ...options, signal: AbortSignal.timeout(PATIENCE) });
  if (!answer.error) {
    // Only a decision on the same pages, or a retry, makes good an earlier failure.
    if (unsaved && subject(unsaved.action, unsaved.fields) === subject(action, fields)) unsaved = null;
    receive(answer);
  } else if (description) {
    unsaved = { id, action, fields, description, reason: answer.error };
    drawUnsaved();
  }
  return answer.error;
}

const subject = (action, fields) => (fields.pages ? Object.keys(fields.pages).join() : (fields.url ?? action));
const showing = () => (state?.page ? [["showing", state.page.url]] : []);

// Brings in new guesses, and edits made to the file elsewhere.
async function poll() {
  const before = pending ? null : lastAction;
  const answer = await get("/state", showing());
  if (answer.error) showMessage("error", answer.error);
  else if (before === lastAction) receive(answer);
  setTimeout(poll, POLL);
}

function receive(answer) {
  const old = state;
  // A guess stays while its page is in view, or it could change just as Enter accepts it.
  if (old?.page?.guess && answer.page?.guess && old.page.url === answer.page.url) {
    if (answer.classes.some((each) => each.name === old.page.guess.name)) answer.page.guess = old.page.guess;
  }
  if (unsaved?.id === answer.lastAction) unsaved = null; // it was saved, and only the answer was lost
  if (unsaved && [GONE, old?.problem].includes(unsaved.reason) && !answer.problem) unsaved.reason = "";
  state = answer;
  showMessage("error", state.problem);
  drawUnsaved();
  onState(old);
}

function drawUnsaved() {
  const reason = unsaved?.reason === $("error").firstChild.textContent ? "" : unsaved?.reason;
  showMessage("unsaved", unsaved && `Not saved: ${unsaved.description}. ${reason}`);
}

$("retry").onclick = () => pending || act(unsaved.action, unsaved.fields, unsaved.description);
$("dismiss").onclick = () => {
  unsaved = null;
  drawUnsaved();
};
