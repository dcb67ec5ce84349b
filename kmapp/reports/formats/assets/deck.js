// Steps through the slides. On the Present page they arrive in `data`; in a saved file they are already there.
const KEYS = {
  ArrowRight: "forward", ArrowDown: "forward", PageDown: "forward", " ": "forward",
  ArrowLeft: "back", ArrowUp: "back", PageUp: "back", Home: "first", End: "last", f: "full", n: "notes",
};

export default function mount({ parentElement, data }) {
  const find = (selector) => parentElement.querySelector(selector);
  const [deck, stage, list] = [".deck", ".slides", "nav select"].map(find);
  if (data) stage.innerHTML = data.slides;
  const slides = [...stage.children];
  list.replaceChildren(...slides.map((slide, at) => new Option(`${at + 1}. ${slide.querySelector("h2").textContent}`)));
  let current;

  function show(wanted) {
    deck.dataset.at = list.selectedIndex = current = Math.max(0, Math.min(slides.length - 1, wanted));
    slides.forEach((slide, at) => slide.classList.toggle("shown", at === current));
    find("output").textContent = `${current + 1} / ${slides.length}`;
    find(".notes").replaceChildren(...slides[current].querySelector("aside").cloneNode(true).children);
  }

  const actions = {
    forward: () => show(current + 1),
    back: () => show(current - 1),
    first: () => show(0),
    last: () => show(slides.length),
    full: () => (document.fullscreenElement ? document.exitFullscreen() : stage.requestFullscreen()),
    notes: () => find('[data-do="notes"]').setAttribute("aria-pressed", deck.classList.toggle("with-notes")),
  };

  function press(event) {
    const target = event.composedPath()[0], action = KEYS[event.key.length > 1 ? event.key : event.key.toLowerCase()];
    const busy = target.closest?.(event.key === " " ? "input, textarea, select, button, a" : "input, textarea, select");
    if (!action || busy || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[action]();
  }

  const listening = new AbortController();
  const on = (target, type, listener) => target.addEventListener(type, listener, { signal: listening.signal });
  deck.stop?.(); // the listeners for the slides that these replace
  deck.stop = () => listening.abort();
  on(document, "keydown", press);
  on(list, "change", () => (show(list.selectedIndex), list.blur()));
  on(stage, "click", (event) => {
    if (document.fullscreenElement) actions[event.clientX < innerWidth / 4 ? "back" : "forward"]();
  });
  for (const button of deck.querySelectorAll("[data-do]")) {
    on(button, "click", (event) => {
      actions[button.dataset.do]();
      if (event.detail) button.blur(); // after a mouse click, Space should step and not press the button again
    });
  }
  deck.classList.add("stepping");
  show(Number(deck.dataset.at ?? 0));
  return deck.stop;
}
