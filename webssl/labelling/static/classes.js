// The box that adds a class, and the dialog that renames, merges or removes one.

import { $, counted, namesOf, showMessage } from "./dom.js";
import { CLASS_KEYS } from "./keys.js";
import { act, state } from "./server.js";

// The box keeps the focus, so that another name can follow. Enter on an empty box leaves it.
$("add").onsubmit = async (event) => {
  event.preventDefault();
  const name = $("new-class").value;
  $("new-class").value = "";
  if (!name.trim()) return $("new-class").blur();
  const error = await act("add", { name });
  showMessage("add-error", error && `“${name}” was not added. ${error}`);
};
$("add-class").onmousedown = (event) => event.preventDefault();
$("new-class").onfocus = () => ($("new-class").placeholder = "A name, or Esc to go on");
$("new-class").oninput = () => showMessage("add-error", null);
$("new-class").onblur = () => {
  $("new-class").placeholder = "Add a class";
  showMessage("add-error", null);
};

export function editClass(name) {
  if (!namesOf(state).some(Boolean)) return;
  $("edited").replaceChildren(...options());
  if (name) $("edited").value = name;
  drawEditor();
  $("editor").showModal();
  $(name ? "new-name" : "edited").focus();
  if (name) $("new-name").select();
}

// An option starts with its class's key, so that the key chooses it.
function options(without) {
  const all = namesOf(state).map((name, place) => new Option(`${CLASS_KEYS[place]?.toUpperCase() ?? "·"}  ${name}`, name));
  return all.filter((option) => option.value && option.value !== without);
}

function drawEditor() {
  const name = $("edited").value;
  const count = state.classes.find((each) => each.name === name)?.count;
  $("new-name").value = name;
  $("target").replaceChildren(new Option("", ""), ...options(name));
  $("remove").textContent = count ? `Remove it and its ${counted(count, "label")}` : "Remove it";
  drawRenaming();
}

function drawRenaming() {
  const typed = $("new-name").value.trim().toLowerCase();
  $("rename-class").textContent = options($("edited").value).some((each) => each.value.toLowerCase() === typed) ? "Merge" : "Rename";
  showMessage("edit-error", null);
}

async function change(event, action, fields) {
  event.preventDefault();
  const error = fields.old === fields.name ? null : await act(action, fields);
  showMessage("edit-error", error);
  if (!error) $("editor").close();
}

$("edited").onchange = drawEditor;
$("new-name").oninput = drawRenaming;
$("rename").onsubmit = (event) => change(event, "rename", { old: $("edited").value, name: $("new-name").value });
$("merge").onsubmit = (event) => change(event, "rename", { old: $("edited").value, name: $("target").value });
$("remove").onclick = (event) => change(event, "remove", { name: $("edited").value });
$("close-editor").onclick = () => $("editor").close();
$("editor").onclose = () => document.activeElement.blur();
