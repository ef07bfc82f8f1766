// Which key was meant, and whether it was meant at all. A slip must never label a page that has not been seen.

export const CLASS_KEYS = "1234567890abcdefghijkptvwxyz"; // the other letters are commands; a Greek keyboard has no q
const SLIP = 250; // ms: nobody reads a page so fast
const HARMLESS = ["ArrowDown", "ArrowUp", "PageDown", "PageUp", " ", "Escape"];

let last = { key: "", time: -Infinity };

// On a keyboard without Latin letters, or with its digits shifted, a key goes by its place.
function keyOf({ key, code, shiftKey }) {
  if (/^[a-z0-9/]$/i.test(key)) return key.toLowerCase();
  if (/^Key/.test(code) && /[^\0-\x7f]/.test(key)) return code.at(-1).toLowerCase();
  if (/^Digit/.test(code) && !shiftKey) return code.at(-1);
  return code === "Slash" && !shiftKey ? "/" : key;
}

// A key that is held down or bounces, or a word that is typed outside any box. Skip and Undo may be tapped quickly.
function isSlip(key, event) {
  const isQuick = event.timeStamp - last.time < SLIP;
  if (key === last.key) return event.repeat || (isQuick && !"su".includes(key));
  return isQuick && /^[a-z]$/.test(last.key) && /^([a-z]|Enter)$/.test(key);
}

// Gives a listener for keydown, which calls the command that `commandOf` gives for the key.
export const keyListener = (commandOf) => (event) => {
  const key = keyOf(event);
  const inBox = event.target.matches?.("input:not([type=checkbox]), dialog *");
  const slip = !HARMLESS.includes(key) && isSlip(key, event);
  last = { key: inBox && key !== "Enter" ? "" : key, time: event.timeStamp };
  if (inBox) return void (key === "Escape" && event.target.blur());
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.matches?.("button, input") && ["Enter", " "].includes(key)) {
    return void ((slip || event.repeat) && event.preventDefault()); // it was reached with Tab, and acts by itself
  }
  const command = commandOf(key);
  if (!command) return;
  event.preventDefault();
  if (!slip) command();
};

function onClick(event) {
  // What is clicked does not keep the focus, so Enter still means the guess.
  if (event.detail) setTimeout(() => document.activeElement.matches("button, [type=checkbox]") && document.activeElement.blur());
  // The second click of a double click would land on the next page, or on whatever lay under a list that has closed.
  if (event.detail > 1 && event.target.closest("button, label, .row")) {
    event.preventDefault();
    event.stopPropagation();
  }
}
addEventListener("click", onClick, { capture: true });
