// Plays the frames that Python computed, on a Board. Text only ever goes into textContent.

const BEAT = 1700; // milliseconds per frame at normal speed
const GLIDE = 750;
const NAMES_UP_TO = 15;
const UPRIGHT_BELOW = 1.3; // a map's width over its height
const SVG = "http://www.w3.org/2000/svg";

// Frames carry only what changed. This gives each its whole scene.
function scenesOf({ points, names, frames }) {
  const always = { points, names: points.length <= NAMES_UP_TO ? names : [] };
  let scene = { labels: new Int16Array(points.length).fill(-1), centers: [], trails: [] };
  return frames.map((frame) => {
    const labels = scene.labels.slice();
    frame.relabelled.forEach((row, at) => (labels[row] = frame.labels[at]));
    const centers = frame.centers ?? scene.centers;
    const trails = centers.map((center, at) => {
      const trail = scene.trails[at] ?? [];
      return frame.centers && center ? [...trail, center] : trail;
    });
    const { shades, ringed, focus, regions = scene.regions } = frame;
    const { ellipses = scene.ellipses, certainty = scene.certainty } = frame;
    scene = { ...always, labels, centers, trails, regions, shades, ringed, focus, ellipses, certainty };
    return scene;
  });
}

class Player {
  constructor(root, animation) {
    Object.assign(this, {
      root,
      animation,
      at: 0,
      timer: null,
      scenes: scenesOf(animation),
      listening: new AbortController(),
    });
    const [[left, bottom], [right, top]] = animation.map.bounds;
    root.classList.toggle("upright", right - left < UPRIGHT_BELOW * (top - bottom) && !animation.frames[0].sheet);
    this.board = new Board(this.part("board"), animation.map);
    this.part("measure").textContent = animation.measure;
    this.part("note").textContent = animation.note;
    this.part("code").replaceChildren(...animation.code.map((line) => element("li", line)));
    this.part("scrub").max = animation.frames.length - 1;
    this.part("sums").hidden = !animation.frames[0].sheet;
    this.listen();
    this.showSheet(this.root.classList.contains("summing") && !this.part("sums").hidden);
    this.pause();
    this.show(0);
    this.resizes = new ResizeObserver(() => this.redraw());
    this.resizes.observe(this.part("board"));
    // A tab that was just clicked would keep the arrow keys. One reached by keyboard still needs them.
    if (document.activeElement?.matches("[role=tab]:not(:focus-visible)")) root.focus({ preventScroll: true });
  }

  part = (name) => this.root.querySelector(`.${name}`);
  get last() {
    return this.animation.frames.length - 1;
  }
  get speed() {
    return Number(this.part("speed").value);
  }

  actions = {
    first: () => this.step(0),
    back: () => this.step(this.at - 1),
    play: () => (this.timer ? this.pause() : this.play()),
    forward: () => this.step(this.at + 1),
    end: () => this.step(this.last),
    sums: () => this.animation.frames[0].sheet && this.showSheet(!this.root.classList.contains("summing")),
    full: () => toggleFullScreen(this.root),
  };

  listen() {
    const on = (target, type, handler) => target.addEventListener(type, handler, { signal: this.listening.signal });
    for (const [name, action] of Object.entries(this.actions)) on(this.part(name), "click", action);
    on(this.part("scrub"), "input", (event) => this.step(Number(event.target.value), false));
    for (const type of ["pointermove", "pointerdown"]) on(this.part("board"), type, (event) => this.point(event));
    // A finger leaves as soon as it is lifted, which is when the name can be read.
    on(this.part("board"), "pointerleave", (event) => (this.part("tip").hidden ||= event.pointerType !== "touch"));
    on(document, "keydown", (event) => this.press(event));
    on(matchMedia("(prefers-color-scheme: dark)"), "change", () => this.redraw());
  }

  press(event) {
    const target = event.composedPath()[0];
    const ours = this.root.contains(target);
    if ((!ours && keptBy(target, event.key)) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === " " && target.matches(ours ? ".sums, .full, .speed" : "button, summary")) return;
    const { first, back, play, forward, end, sums, full } = this.actions;
    const hasten = (by) => () => {
      const menu = this.part("speed");
      menu.selectedIndex = Math.min(Math.max(menu.selectedIndex + by, 0), menu.length - 1);
    };
    const action = {
      " ": play,
      ArrowRight: forward,
      PageDown: forward,
      ArrowLeft: back,
      PageUp: back,
      Home: first,
      End: end,
      "+": hasten(1),
      "=": hasten(1),
      "-": hasten(-1),
      a: sums,
      f: full,
    }[keyOf(event)];
    if (!action) return;
    event.preventDefault();
    if (!ours) this.root.focus({ preventScroll: true });
    action();
  }

  play() {
    const advance = () => {
      this.show(this.at === this.last ? 0 : this.at + 1, true);
      this.timer = setTimeout(advance, BEAT / this.speed);
      if (this.at === this.last) this.pause();
    };
    this.setPlaying(true);
    advance();
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = null;
    this.setPlaying(false);
  }

  setPlaying(playing) {
    this.root.classList.toggle("playing", playing);
    this.part("play span").textContent = playing ? "Pause" : "Play";
    this.part("words").ariaLive = playing ? "off" : "polite";
  }

  step(to, glide = true) {
    this.pause();
    this.show(Math.min(Math.max(to, 0), this.last), glide);
  }

  show(at, glide = false) {
    const [from, frame] = [this.at, this.animation.frames[at]];
    this.at = this.part("scrub").value = at;
    this.part("tip").hidden = true;
    this.part("title").textContent = frame.title;
    this.part("caption").textContent = this.part("board").ariaLabel = frame.caption;
    this.part("position").textContent = this.part("scrub").ariaValueText = `${at + 1} / ${this.last + 1}`;
    this.part("inertia").textContent = frame.inertiaText;
    showTheory(this.root, frame);
    this.drawLegend(frame);
    const inertias = this.animation.frames.map(({ inertia }) => inertia);
    this.board.drawCurve(this.part("curve"), inertias, at);
    if (frame.sheet) this.drawSheet(frame.sheet);
    const still = !glide || Math.abs(at - from) !== 1;
    const { trails } = this.scenes[Math.min(from, at)];
    this.board.glide(this.scenes[still ? at : from], this.scenes[at], trails, GLIDE / Math.max(this.speed, 0.7));
  }

  redraw() {
    this.board.fit();
    this.show(this.at);
  }

  point(event) {
    const [row, tip] = [this.board.pointAt(event), this.part("tip")];
    tip.hidden = row < 0;
    if (row < 0) return;
    const cluster = this.scenes[this.at].labels[row];
    tip.textContent = this.animation.names[row] + (cluster < 0 ? "" : ` · cluster ${cluster + 1}`);
    tip.style.left = `${event.offsetX}px`;
    tip.style.top = `${event.offsetY}px`;
  }

  drawLegend({ sizes, ringed }) {
    const entry = (corners, style, text) => {
      const item = element("li");
      const icon = document.createElementNS(SVG, "svg");
      const shape = document.createElementNS(SVG, "polygon");
      icon.setAttribute("viewBox", "-1.5 -1.5 3 3");
      shape.setAttribute("points", corners.join(" "));
      Object.assign(shape.style, style);
      icon.append(shape);
      item.append(icon, text);
      return item;
    };
    const entries = sizes.map((size, at) => entry(SHAPES[this.board.symbol(at)], { fill: this.board.color(at) }, size));
    const ring = { fill: "none", stroke: "currentColor", strokeWidth: 0.3 };
    this.part("legend").replaceChildren(...entries, ...(ringed.length ? [entry(SHAPES.circle, ring, "changed")] : []));
  }

  showSheet(shown) {
    this.root.classList.toggle("summing", shown);
    this.part("sums").ariaPressed = shown;
  }

  drawSheet([header, rows, marks, footer]) {
    const lines = [header, ...rows].map((cells, at) => {
      const line = element("tr");
      line.append(...cells.map((cell) => element(at ? "td" : "th", cell)));
      return line;
    });
    for (const [row, column] of marks) lines[row + 1].children[column].className = "nearest";
    this.part("sheet table").replaceChildren(...lines);
    this.part("sheet p").textContent = footer;
  }

  close() {
    this.pause();
    this.listening.abort();
    this.resizes.disconnect();
  }
}

// Streamlit calls this again on each rerun and change of theme; the same animation keeps its place.
export default function mount({ parentElement, data }) {
  const root = parentElement.querySelector(".player");
  if (root.player?.animation.id === data.id && !root.player.listening.signal.aborted) {
    requestAnimationFrame(() => root.player.redraw());
  } else {
    root.player?.close();
    root.player = new Player(root, data);
  }
  return () => root.player.close();
}
