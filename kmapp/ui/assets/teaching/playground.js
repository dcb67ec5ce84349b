// The Playground's controls. Gestures go to Python one message at a time, and pictures come back.

const BEAT = 900; // milliseconds per step of a short sequence
const LONGEST_SEQUENCE = 7000;
const SLOW_STEPS = 5; // most happens in a lesson's first steps, so those are never hurried
const RESEND = 3000;
const LONGEST_STROKE = 500; // places in one gesture
const KEYS = {
  ArrowRight: "step",
  PageDown: "step",
  ArrowLeft: "undo",
  PageUp: "undo",
  Home: "rewind",
  End: "run",
  u: "undo",
  a: "assign",
  m: "move",
  r: "run",
  f: "full",
};
const KEYS_WITH_CONTROL = { z: "undo" };
const HINTS = {
  centres: "Click or tap to place a centre. Drag it about, or off the board to remove it.",
  paint: "Click or tap for one point, or drag to spray.",
  erase: "Drag over points to erase them.",
  drag: "Centres can be dragged.",
  watch: "Rewind to take it a step at a time.",
};
const PHONE = "(width < 550px)"; // as in playground.css

class Playground {
  constructor(root, data) {
    Object.assign(this, {
      root,
      data,
      easels: [],
      queue: [],
      sent: null,
      chosenTool: "centres",
      listening: new AbortController(),
    });
    for (const menu of ["lessons", "shapes"]) {
      this.part(menu).length = 1;
      this.part(menu).append(...data[menu].map(([value, title]) => new Option(title, value)));
    }
    this.part("easels").replaceChildren();
    this.resizes = new ResizeObserver(() => this.redraw());
    this.listen();
  }

  part = (name) => this.root.querySelector(`.${name}`);
  get tool() {
    if (this.data.recorded || this.data.photo) return "watch";
    return this.data.lesson ? "drag" : this.chosenTool;
  }
  get unanswered() {
    return [...(this.sent?.gestures ?? []), ...this.queue];
  }
  get nextLesson() {
    const keys = this.data.lessons.map(([key]) => key);
    return keys[keys.indexOf(this.data.lesson?.key) + 1];
  }

  listen() {
    const on = (target, type, handler) => target.addEventListener(type, handler, { signal: this.listening.signal });
    for (const kind of ["undo", "assign", "move", "run", "rewind", "split"]) {
      on(this.part(kind), "click", () => this.send({ kind }));
    }
    const actions = {
      clear: () => {
        this.send({ kind: "clear" });
        this.choose("paint");
      },
      again: () => this.send({ kind: "shape", name: this.data.shape }),
      leave: () => this.send({ kind: "lesson" }),
      onward: () => this.send({ kind: "lesson", name: this.nextLesson }),
      share: () => this.share(),
      full: () => toggleFullScreen(this.root),
    };
    for (const [name, action] of Object.entries(actions)) on(this.part(name), "click", action);
    for (const kind of ["lesson", "shape"]) {
      on(this.part(`${kind}s`), "change", ({ target }) => this.send({ kind, name: target.value }));
    }
    for (const button of this.part("tools").children) on(button, "click", () => this.choose(button.value));
    on(document, "keydown", (event) => this.press(event));
    // A menu that kept the focus would take the arrow keys and the clicker.
    on(this.root, "pointerdown", () => (this.pointing = true));
    on(this.root, "change", () => this.pointing && this.root.focus({ preventScroll: true }));
  }

  press(event) {
    this.pointing = false;
    if (keptBy(event.composedPath()[0], event.key) || event.altKey) return;
    const action = (event.ctrlKey || event.metaKey ? KEYS_WITH_CONTROL : KEYS)[keyOf(event)];
    if (!action) return;
    event.preventDefault();
    // Python decides which step is next, since the buttons lag behind quick presses.
    if (action !== "step") this.part(action).click();
    else if (this.data.lesson?.guess !== null) this.send({ kind: "step" });
  }

  choose(tool) {
    this.chosenTool = tool;
    for (const button of this.part("tools").children) button.ariaPressed = button.value === tool;
    this.part("hint").textContent = this.data.lesson?.guess === null ? "" : HINTS[this.tool];
  }

  async share() {
    const address = this.part("address");
    address.value = `${location.origin}${location.pathname}?${this.data.link}`;
    try {
      await navigator.clipboard.writeText(address.value);
      this.part("share").textContent = "Copied";
    } catch {
      // the clipboard is closed to pages served over plain HTTP
      address.hidden = false;
      address.select();
    }
  }

  // While Python is busy, the moves of one stroke merge, so the board never falls behind the hand.
  send(gesture) {
    this.skip();
    const last = this.queue.at(-1);
    if (gesture.continues && last?.kind === gesture.kind && !(last.along?.length > LONGEST_STROKE)) {
      Object.assign(last, gesture.along ? { along: [...last.along, ...gesture.along] } : { at: gesture.at });
    } else this.queue.push(gesture);
    this.easels.forEach((easel) => easel.echo());
    this.flush();
  }

  flush() {
    if (this.sent || !this.queue.length) return;
    this.sent = { id: `${Math.random()}`, gestures: this.queue.splice(0, this.data.mostGestures) };
    const post = () => this.trigger("message", { ...this.sent, posted: Date.now() });
    this.resending = setInterval(post, RESEND);
    post();
  }

  receive(data, trigger) {
    const [before, answered] = [this.data, this.sent?.id === data.heard];
    Object.assign(this, { data, trigger });
    if (answered) {
      clearInterval(this.resending);
      this.sent = null;
    } else requestAnimationFrame(() => this.redraw()); // a new theme's colours arrive after this call
    this.showControls();
    this.showLesson(data.lesson);
    this.arrange(before);
    if (answered) this.follow(before.lesson, data.lesson);
    this.play(answered ? 0 : data.sequence.length - 1);
    this.flush();
  }

  // A phone cannot show it all: a prediction brings the boards into view, and a new question brings its words.
  follow(before, lesson) {
    if (!lesson || !matchMedia(PHONE).matches || (before?.key === lesson.key && before.guess === lesson.guess)) return;
    this.part(lesson.guess === null ? "top" : "easels").scrollIntoView();
  }

  arrange(before) {
    const {
      sequence: [snapshots],
      shape,
      k,
    } = this.data;
    for (const easel of this.easels.splice(snapshots.length)) easel.root.remove();
    if (shape && shape !== before.shape) this.easels.forEach((easel) => (easel.part("k").value = k));
    while (this.easels.length < snapshots.length) {
      const easel = new Easel(this, this.easels.length);
      easel.part("k").value = this.easels[0]?.part("k").value ?? k;
      this.part("easels").append(easel.root);
      this.resizes.observe(easel.part("board"));
      this.easels.push(easel);
    }
    this.easels.forEach((easel) => easel.fit());
  }

  play(at) {
    const { sequence, lesson } = this.data;
    const beat = lesson && at < SLOW_STEPS ? BEAT : Math.min(BEAT, LONGEST_SEQUENCE / sequence.length);
    clearTimeout(this.timer);
    this.easels.forEach((easel, pane) => easel.show(sequence[at][pane], easel.snapshot, 0.8 * beat));
    this.timer = at < sequence.length - 1 ? setTimeout(() => this.play(at + 1), beat) : null;
    this.root.ariaBusy = Boolean(this.timer);
  }

  // Python is already at the sequence's end, so that is where the next gesture starts from.
  skip() {
    if (this.timer) this.play(this.data.sequence.length - 1);
  }

  redraw() {
    for (const easel of this.easels) {
      easel.fit();
      easel.show(easel.snapshot);
    }
  }

  showControls() {
    const { lesson, shape, next, canUndo, refusal, sequence } = this.data;
    const [asking, two] = [lesson?.guess === null, sequence[0].length > 1];
    const looks = {
      teaching: Boolean(lesson),
      answered: Boolean(lesson) && !asking,
      two,
      recorded: Boolean(this.data.recorded),
      pictured: Boolean(this.data.photo),
      "one-sum": lesson?.key === "mean",
    };
    for (const [name, on] of Object.entries(looks)) this.root.classList.toggle(name, on);
    const step = !asking && next;
    const begun = !asking && sequence.at(-1).some((snapshot) => snapshot.begun);
    const usable = {
      assign: step === "assign",
      move: step === "move",
      run: step,
      rewind: begun,
      undo: canUndo,
      again: shape,
      onward: this.nextLesson,
    };
    for (const [name, on] of Object.entries(usable)) this.part(name).disabled = !on;
    this.part("lessons").disabled = Boolean(this.data.recorded);
    this.part("lessons").value = lesson?.key ?? "";
    this.part("shapes").value = shape;
    this.part("split").ariaPressed = two;
    this.part("refusal").textContent = refusal;
    this.part("share").textContent = "Copy link";
    this.part("address").hidden = true;
    this.choose(this.chosenTool);
  }

  showLesson(lesson) {
    if (!lesson) return;
    const stage = `${lesson.key} ${lesson.guess}`;
    if (stage === this.stageShown) return;
    this.stageShown = stage;
    const { guess, right, choices, question, charts = [] } = lesson;
    const verdict = guess === right ? "✓ You were right." : `✗ You said “${choices[guess]}”.`;
    const buttons = choices.map((text, choice) =>
      Object.assign(element("button", text), { onclick: () => this.send({ kind: "guess", choice }) }),
    );
    const invitation = this.data.recorded ? "" : lesson.invitation;
    this.part("story").textContent = `${lesson.answer ?? lesson.setup} ${invitation}`.trim();
    this.part("asking").replaceChildren(
      ...(guess === null ? [element("b", question), ...buttons] : [element("b", verdict)]),
    );
    this.part("charts").replaceChildren(...charts.map(barChart));
  }

  close() {
    clearTimeout(this.timer);
    clearInterval(this.resending);
    this.listening.abort();
    this.resizes.disconnect();
  }
}

function barChart([title, bars, best]) {
  const figure = element("figure");
  const row = element("div", "", "bars");
  const highest = Math.max(...bars.map(([, value]) => value));
  bars.forEach(([label, value, text], at) => {
    const bar = element("div", "", at === best ? "bar best" : "bar");
    bar.style.setProperty("--share", value / highest);
    bar.append(element("span", text), element("i"), element("span", label));
    row.append(bar);
  });
  figure.append(element("figcaption", title), row);
  return figure;
}

// Streamlit calls this again with each answer, and on a change of theme.
export default function mount({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".playground");
  if (!root.playground || root.playground.listening.signal.aborted) root.playground = new Playground(root, data);
  root.playground.receive(data, setTriggerValue);
  return () => root.playground.close();
}
