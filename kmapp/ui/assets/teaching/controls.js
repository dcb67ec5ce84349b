// What the player and the Playground share around their boards.

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function toggleFullScreen(root) {
  return document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen();
}

// Letters count in either case, as with Caps Lock on.
function keyOf({ key }) {
  return key.length === 1 ? key.toLowerCase() : key;
}

// Whether the focused element needs a key itself. A field or a tab has no use for a clicker's PageUp and PageDown.
function keptBy(target, key) {
  const busy =
    "[role=dialog], [role=menu], [role=listbox], [role=combobox][aria-expanded=true], textarea, .stDataFrame";
  return Boolean(target.closest(key.startsWith("Page") ? busy : `${busy}, input, select, [role=tab]`));
}

// Shows a frame's formula and lights its line of the pseudo-code.
function showTheory(root, { formula, line }) {
  const pieces = formula.split(/_\{(.*?)\}/).map((piece, at) => element(at % 2 ? "sub" : "span", piece));
  root.querySelector(".formula").replaceChildren(...pieces);
  root.querySelectorAll(".code li").forEach((item, at) => (item.ariaCurrent = at === line ? "step" : null));
}
