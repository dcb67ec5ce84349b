// One of the Playground's boards, with its words.
// It turns the pointer into gestures, and echoes them until Python answers.

const DAB_EVERY = 0.22; // board units along a stroke
const SPRAY = 0.55; // the brush's radius
const OFF_BOARD = 0.4; // board units past the edge at which a dropped centre is removed
const DRAG_FROM = 3; // pixels; less is a click
const DOUBLE_CLICK = 600; // milliseconds

class Easel {
  // `host` gives the data, the tool, the unanswered gestures, and `send`.
  constructor(host, pane) {
    const root = host.root.querySelector("template").content.firstElementChild.cloneNode(true);
    Object.assign(this, { host, pane, root });
    const { inits, mostCenters, code } = host.data;
    this.part("init").append(...inits.map(([value, title]) => new Option(title, value)));
    this.part("init").selectedIndex = pane;
    this.part("k").append(...Array.from({ length: mostCenters }, (_, at) => new Option(`k = ${at + 1}`, at + 1)));
    this.part("code").append(...code.map((line) => element("li", line)));
    this.board = new Board(this.part("board"), this.map);
    this.listen();
  }

  part = (name) => this.root.querySelector(`.${name}`);
  send = (kind, fields) => this.host.send({ kind, pane: this.pane, ...fields });

  get map() {
    const { map, lesson, axes } = this.host.data;
    const own = this.pane ? lesson?.secondAxes : null;
    const { titles, ticks, origin } = own ?? axes ?? { titles: lesson?.axes, ticks: lesson?.ticks };
    return { ...map, axes: titles ?? [null, null], ticks, origin, margin: 0, bold: 1.15 };
  }

  listen() {
    const canvas = this.part("board");
    this.part("seed").onclick = () =>
      this.send("seed", { name: this.part("init").value, k: Number(this.part("k").value) });
    this.part("unseed").onclick = () => this.send("unseed");
    canvas.onpointerdown = (event) => event.button === 0 && event.isPrimary && this.press(event);
    // In a lesson a finger scrolls the page, unless it has taken hold of a centre.
    const hold = (event) => this.stroke?.tool === "drag" && event.preventDefault();
    canvas.addEventListener("touchstart", hold, { passive: false });
    canvas.onpointermove = (event) => this.slide(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.release(event);
    canvas.onpointerleave = () => (this.part("eraser").hidden = true);
    canvas.oncontextmenu = canvas.ondblclick = (event) => {
      const center = this.board.centerAt(event);
      const justPlaced = event.type === "dblclick" && event.timeStamp - this.placedAt < DOUBLE_CLICK;
      if (center < 0 || this.host.tool !== "centres" || justPlaced) return;
      event.preventDefault();
      this.send("remove", { center });
    };
  }

  // The nearest place on the board.
  within = (place) => place.map((value, axis) => Math.min(Math.max(value, 0), this.map.bounds[1][axis]));

  press(event) {
    if (this.host.tool === "watch") return;
    // A finger that only scrolls past a lesson lets it play on.
    if (this.host.tool !== "drag" || event.pointerType !== "touch" || this.board.centerAt(event) >= 0) this.host.skip();
    const [{ tool }, at] = [this.host, this.within(this.board.toData(event))];
    let center = this.board.centerAt(event);
    const placing = center < 0 && tool === "centres";
    if (center < 0 && tool === "drag") return;
    this.part("board").setPointerCapture(event.pointerId);
    if (placing) [center, this.placedAt] = [this.board.scene.centers.length, event.timeStamp];
    this.stroke = { tool, center, last: at, begun: placing };
    if (placing) this.send("place", { at });
    if (center >= this.host.data.mostCenters) this.stroke = null;
    if (tool === "paint" || tool === "erase") this.extend(tool, { along: [at] });
  }

  extend(kind, fields) {
    this.send(kind, { ...fields, continues: this.stroke.begun });
    this.stroke.begun = true;
  }

  slide(event) {
    this.showCursor(event);
    if (!this.stroke || !event.isPrimary) return;
    const [{ tool, center, last }, at] = [this.stroke, this.within(this.board.toData(event))];
    const travelled = Math.hypot(at[0] - last[0], at[1] - last[1]);
    if (tool === "centres" || tool === "drag") {
      if (this.stroke.begun || travelled * this.board.scale > DRAG_FROM) this.extend("drag", { center, at });
      return;
    }
    const dabs = Math.floor(travelled / DAB_EVERY);
    if (!dabs) return;
    const along = Array.from({ length: dabs }, (_, dab) => {
      const [radius, angle] = [tool === "paint" ? SPRAY * Math.sqrt(Math.random()) : 0, 2 * Math.PI * Math.random()];
      const stray = [radius * Math.cos(angle), radius * Math.sin(angle)];
      const share = (dab + 1) / dabs;
      return this.within(at.map((value, axis) => last[axis] + (value - last[axis]) * share + stray[axis]));
    });
    this.stroke.last = at;
    this.extend(tool, { along });
  }

  release(event) {
    const place = this.board.toData(event);
    const off = this.within(place).some((value, axis) => Math.abs(value - place[axis]) > OFF_BOARD);
    if (this.stroke?.tool === "centres" && off && event.type === "pointerup")
      this.extend("remove", { center: this.stroke.center });
    this.stroke = null;
  }

  showCursor(event) {
    const [{ tool, data }, ring] = [this.host, this.part("eraser")];
    const grabs = (tool === "centres" || tool === "drag") && this.board.centerAt(event) >= 0;
    this.part("board").style.cursor = grabs ? "grab" : ({ drag: "default", watch: "default", erase: "none" }[tool] ?? "");
    ring.hidden = tool !== "erase";
    Object.assign(ring.style, {
      left: `${event.offsetX}px`,
      top: `${event.offsetY}px`,
      width: `${2 * data.eraser * this.board.scale}px`,
    });
  }

  fit() {
    this.board.map = this.map;
    this.board.fit();
  }

  // The menus show how the board was seeded, until the user chooses something else for the next seeding.
  follow({ init, k }) {
    if (init !== this.snapshot?.init && this.host.data.inits.some(([name]) => name === init))
      this.part("init").value = init;
    if (k && k !== this.snapshot?.k) this.part("k").value = k;
  }

  // With `before`, the centres glide from there.
  show(snapshot, before, milliseconds) {
    const { lesson } = this.host.data;
    this.follow(snapshot);
    this.snapshot = snapshot;
    for (const name of ["name", "title", "caption", "inertia"]) this.part(name).textContent = snapshot[name];
    this.part("board").ariaLabel = `${snapshot.title}. ${snapshot.caption}`;
    this.part("measure").textContent = lesson?.key === "mean" ? "Sum of squares" : snapshot.measure;
    this.showPhoto(snapshot);
    this.part("unseed").disabled = !snapshot.centers.length;
    showTheory(this.root, snapshot);
    this.board.drawCurve(this.part("curve"), snapshot.inertias, Infinity);
    const follows =
      before?.centers.length === snapshot.centers.length && before.inertias.length === snapshot.inertias.length - 1;
    if (follows && !this.host.unanswered.length) this.board.glide(before, this.scene(), before.trails, milliseconds);
    else this.echo();
  }

  showPhoto({ name, photo: painted, swatches = [] }) {
    const photo = painted ?? this.host.data.photo;
    Object.assign(this.part("photo"), photo ? { src: photo, alt: name, hidden: false } : { hidden: true });
    const chips = swatches.map((color) => Object.assign(element("i"), { style: `background: ${color}` }));
    this.part("swatches").replaceChildren(...chips);
  }

  echo = () => this.board.draw(this.scene());

  // Python's latest picture, and on top of it what the hand has done since.
  scene() {
    const { lesson } = this.host.data;
    let [points, { labels, centers }] = [this.host.data.points[this.pane], this.snapshot];
    for (const { kind, pane, center, at, along } of this.host.unanswered) {
      if (kind === "paint")
        [points, labels] = [
          [...points, ...along],
          [...labels, ...along.map(() => -1)],
        ];
      if (pane !== this.pane) continue;
      if (kind === "place") centers = [...centers, at];
      if (kind === "drag" && center < centers.length) centers = centers.with(center, at);
    }
    const givesAway = lesson?.guess === null && labels[0] < 0; // the regions would show the answer
    const regions = givesAway ? [] : this.snapshot.regions;
    return { ...this.snapshot, points, labels, centers, regions, marks: lesson?.marks };
  }
}
