// A canvas of rows and centres. It draws the scene that it is given and knows nothing of k-means.
//
// map:   { bounds: [[x, y], [x, y]], axes: [title, title or null], colors, symbols, muted } and any of
//        { ticks: what a unit stands for on each axis, origin: what 0 stands for, margin: in em, bold: scales the marks }
// scene: { points: [[x, y]], labels, centers: [[x, y] or null] } and any of
//        { shades: 0..1 per point, ringed: [point], focus: [centre], trails: [[[x, y]]], regions: [[[x, y]]],
//          names: per point, marks: { name: [x, y] }, ellipses: [[[x, y]]], certainty: 0..1 per point }
// toData, pointAt and centerAt turn a pointer event into the scene's terms, for gestures.

const SPOKES_UP_TO = 300; // rows; beyond that, lines to the centres are clutter
const BOLD_SPOKES_UP_TO = 40;
const OUTLINES_UP_TO = 1000; // rows
const BOLD_RINGS_UP_TO = 150;
const CURVE_DOTS_UP_TO = 30;
const MOST_TICKS = 60;
const FINGER = 24; // pixels: how far from a mark a touch may land

// In em.
function centerSize(centers) {
  if (centers > 40) return 0.45;
  return centers > 8 ? 0.65 : 0.82;
}

class Board {
  constructor(canvas, map) {
    Object.assign(this, { canvas, map, rowLayer: document.createElement("canvas") });
    this.fit();
  }

  // Call when the size or the theme has changed. Both axes share one scale, so distances look as they are.
  fit() {
    const style = getComputedStyle(this.canvas);
    const [width, height, em] = [this.canvas.clientWidth, this.canvas.clientHeight, parseFloat(style.fontSize)];
    const [[left, bottom], [right, top]] = this.map.bounds;
    const plot = { x: this.map.axes[1] ? 3.4 * em : 0, y: 0, height: height - (this.map.axes[0] ? 2.4 * em : 0) };
    plot.width = width - plot.x;
    const room = (side, span) => Math.max(side - (this.map.margin ?? 2.6) * em, 1) / span;
    const scale = Math.min(room(plot.width, right - left), room(plot.height, top - bottom));
    Object.assign(this, { width, height, em, plot, ink: style.color, paper: style.backgroundColor });
    Object.assign(this, { family: style.fontFamily, middle: [(left + right) / 2, (bottom + top) / 2] });
    this.scale = Number.isFinite(scale) ? scale : 1;
    this.pen = penFor(this.canvas, width, height);
    this.drawnLabels = null;
  }

  toScreen = ([x, y]) => [
    this.plot.x + this.plot.width / 2 + (x - this.middle[0]) * this.scale,
    this.plot.height / 2 - (y - this.middle[1]) * this.scale,
  ];

  toData = ({ offsetX, offsetY }) => [
    this.middle[0] + (offsetX - this.plot.x - this.plot.width / 2) / this.scale,
    this.middle[1] - (offsetY - this.plot.height / 2) / this.scale,
  ];

  pointAt = (event) => this.closest(this.scene.points, event, 0.7 * this.em);
  centerAt = (event) => this.closest(this.scene.centers, event, 1.1 * this.em);
  color = (cluster) => (cluster < 0 ? this.map.muted : this.map.colors[cluster % this.map.colors.length]);
  symbol = (cluster) => this.map.symbols[Math.max(cluster, 0) % this.map.symbols.length];

  closest(places, event, radius) {
    if (event.pointerType === "touch") radius = Math.max(radius, FINGER);
    const [x, y] = this.toData(event);
    let found = -1;
    places.forEach((place, at) => {
      const distance = place ? Math.hypot(place[0] - x, place[1] - y) * this.scale : Infinity;
      if (distance < radius) [found, radius] = [at, distance];
    });
    return found;
  }

  // Draws `to`, with its centres travelling there from `from` and drawing out the `trails`.
  glide(from, to, trails, milliseconds) {
    const start = performance.now();
    const moving = from.centers !== to.centers && from.labels[0] >= 0 && to.labels[0] >= 0;
    const tick = () => {
      const time = (performance.now() - start) / milliseconds;
      if (!moving || time >= 1 || matchMedia("(prefers-reduced-motion: reduce)").matches) return this.draw(to);
      const eased = time * time * (3 - 2 * time);
      const partWay = (start, end) => end.map((value, axis) => value + (start[axis] - value) * (1 - eased));
      const centers = to.centers.map((end, at) => partWay(from.centers[at], end));
      const ellipses = to.ellipses?.map((corners, at) => {
        const earlier = from.ellipses?.[at] ?? corners;
        return corners.map((corner, index) => partWay(earlier[index], corner));
      });
      const drawnOut = trails.map((trail, at) => [...trail, centers[at]]);
      this.draw({ ...to, centers, ellipses, regions: from.regions, trails: drawnOut });
      this.animation = requestAnimationFrame(tick);
    };
    tick();
  }

  draw(scene) {
    const { pen, plot } = this;
    cancelAnimationFrame(this.animation);
    this.scene = scene;
    pen.clearRect(0, 0, this.width, this.height);
    this.drawAxes();
    pen.save();
    pen.beginPath();
    pen.rect(plot.x, plot.y, plot.width, plot.height);
    pen.clip();
    this.drawRegions(scene);
    this.drawEllipses(scene);
    if (scene.points.length <= SPOKES_UP_TO && !scene.ellipses) this.drawSpokes(scene);
    if (this.drawnLabels !== scene.labels) this.drawRows(scene); // while centres glide, the rows are one picture
    pen.globalAlpha = 1;
    pen.drawImage(this.rowLayer, 0, 0, this.width, this.height);
    this.drawTrails(scene);
    this.drawCenters(scene);
    this.drawNames(scene);
    this.drawMarks(scene);
    pen.restore();
  }

  // On a canvas of its own: the values that are not null, strong up to the one at `now`.
  drawCurve(canvas, values, now) {
    const [width, height, edge] = [canvas.clientWidth, canvas.clientHeight, 0.5 * this.em];
    const [pen, accent] = [penFor(canvas, width, height), getComputedStyle(canvas).color];
    const known = [...values.entries()].filter(([, value]) => value !== null);
    const [low, high] = [Math.min, Math.max].map((extreme) => extreme(...known.map(([, value]) => value)));
    const places = known.map(([, value], index) => [
      edge + ((width - 2 * edge) * index) / (known.length - 1 || 1),
      edge + (height - 2 * edge) * (high - low > 1e-9 * Math.abs(high) ? (high - value) / (high - low) : 0.5),
    ]);
    const reached = places.filter((_, index) => known[index][0] <= now);
    trace(pen, places, false);
    this.stroke(this.ink, 2, 0.15, pen);
    trace(pen, reached, false);
    this.stroke(accent, 3.5, 1, pen);
    const dot = places.length < CURVE_DOTS_UP_TO ? 3.5 : 0;
    reached.forEach((place, index) => {
      traceShape(pen, "circle", place, index === reached.length - 1 ? 0.8 * edge : dot);
      this.fill(accent, 1, pen);
    });
  }

  stroke(color, width, alpha = 1, pen = this.pen) {
    Object.assign(pen, { strokeStyle: color, lineWidth: width, globalAlpha: alpha }).stroke();
  }

  fill(color, alpha = 1, pen = this.pen) {
    Object.assign(pen, { fillStyle: color, globalAlpha: alpha }).fill();
  }

  write(text, x, y, { size = 0.75, weight = 400, color = this.ink, alpha = 0.75, align = "center", most } = {}) {
    const font = `${weight} ${size * this.em}px ${this.family}`;
    Object.assign(this.pen, { font, fillStyle: color, globalAlpha: alpha, textAlign: align, textBaseline: "middle" });
    this.pen.fillText(text, x, y, most);
  }

  drawAxes() {
    const { pen, plot, em } = this;
    const low = this.toData({ offsetX: plot.x, offsetY: plot.height });
    const high = this.toData({ offsetX: this.width, offsetY: 0 });
    this.map.axes.forEach((title, axis) => {
      if (!title) return;
      const [unit, origin] = [this.map.ticks?.[axis] ?? 1, this.map.origin?.[axis] ?? 0];
      const closest = (4 * em * unit) / this.scale; // that two ticks may be
      const power = 10 ** Math.floor(Math.log10(closest));
      const interval = power * [1, 2, 5, 10].find((times) => times * power >= 0.998 * closest);
      const decimals = Math.min(20, Math.max(0, -Math.floor(Math.log10(interval))));
      const first = Math.ceil((origin + low[axis] * unit) / interval);
      for (let count = 0; count < MOST_TICKS && (first + count) * interval < origin + high[axis] * unit; count++) {
        const value = (first + count) * interval;
        const place = (value - origin) / unit;
        const at = this.toScreen([place, place])[axis];
        const text = value.toLocaleString("en", { maximumFractionDigits: decimals });
        const start = axis ? [plot.x, at] : [at, 0];
        const end = axis ? [this.width, at] : [at, plot.height];
        trace(pen, [start, end], false);
        this.stroke(this.ink, 1, 0.07);
        if (axis && at > em / 2) this.write(text, plot.x - 0.3 * em, at, { align: "right", most: 2 * em });
        else if (!axis && at > em && at < this.width - em)
          this.write(text, at, plot.height + 0.65 * em, { most: 3.7 * em });
      }
      pen.save();
      pen.translate(...(axis ? [0.55 * em, plot.height / 2] : [plot.x + plot.width / 2, this.height - 0.6 * em]));
      pen.rotate((-axis * Math.PI) / 2);
      this.write(title, 0, 0, { size: 0.85, alpha: 0.9, most: axis ? plot.height : plot.width });
      pen.restore();
    });
    pen.beginPath();
    pen.rect(plot.x + 0.5, 0.5, plot.width - 1, plot.height - 1);
    this.stroke(this.ink, 1, 0.2);
  }

  drawRegions({ regions }) {
    regions?.forEach((corners, cluster) => {
      trace(this.pen, corners.map(this.toScreen));
      this.fill(this.color(cluster), 0.13);
      this.stroke(this.ink, 1.5, 0.3);
    });
  }

  drawEllipses({ ellipses }) {
    ellipses?.forEach((corners, cluster) => {
      trace(this.pen, corners.map(this.toScreen));
      this.fill(this.color(cluster), 0.1);
      this.stroke(this.color(cluster), 2.5);
    });
  }

  drawSpokes({ points, labels, centers }) {
    const [width, alpha] = points.length < BOLD_SPOKES_UP_TO ? [2, 0.6] : [1, 0.3];
    points.forEach((point, row) => {
      if (labels[row] < 0) return;
      trace(this.pen, [point, centers[labels[row]]].map(this.toScreen), false);
      this.stroke(this.color(labels[row]), width, alpha);
    });
  }

  drawRows({ points, labels, shades, certainty, ringed = [] }) {
    const pen = penFor(this.rowLayer, this.width, this.height);
    const radius = (this.map.bold ?? 1) * this.em * Math.min(0.55, Math.max(0.15, 1.15 * points.length ** -0.25));
    points.forEach((point, row) => {
      const shade = shades?.[row];
      traceShape(
        pen,
        this.symbol(labels[row]),
        this.toScreen(point),
        radius * (shades ? 0.55 + 1.05 * Math.sqrt(shade) : 1),
      );
      if (shades) this.fill(this.ink, 0.18 + 0.7 * shade, pen);
      else this.fill(this.color(labels[row]), 0.15 + 0.75 * (certainty?.[row] ?? 1) ** 3, pen);
      if (points.length < OUTLINES_UP_TO) this.stroke(this.paper, 1, 0.7, pen);
    });
    const [width, alpha] = ringed.length < BOLD_RINGS_UP_TO ? [2.2, 0.9] : [1, 0.45];
    for (const row of ringed) {
      traceShape(pen, "circle", this.toScreen(points[row]), radius * 1.5 + 2);
      this.stroke(this.ink, width, alpha, pen);
    }
    this.drawnLabels = labels;
  }

  drawTrails({ trails = [] }) {
    trails.forEach((trail, cluster) => {
      const places = trail.map(this.toScreen);
      trace(this.pen, places, false);
      this.stroke(this.paper, 0.36 * this.em, 0.85);
      this.stroke(this.ink, 0.12 * this.em);
      let marked = places.at(-1);
      for (const place of places) {
        if (Math.hypot(place[0] - marked[0], place[1] - marked[1]) < 0.6 * this.em) continue;
        marked = place;
        traceShape(this.pen, "circle", place, 0.2 * this.em);
        this.fill(this.color(cluster));
        this.stroke(this.ink, 1.5);
      }
    });
  }

  drawNames({ points, names = [] }) {
    names.forEach((name, row) => {
      const [x, y] = this.toScreen(points[row]);
      const [side, align] = x > 0.8 * this.width ? [-1, "right"] : [1, "left"];
      this.write(name, x + side * 0.8 * this.em, y - 0.8 * this.em, { size: 0.9, alpha: 1, align });
    });
  }

  drawMarks({ marks = {} }) {
    for (const [name, place] of Object.entries(marks)) {
      const [x, y] = this.toScreen(place);
      traceShape(this.pen, "circle", [x, y], 1.2 * this.em);
      this.pen.setLineDash([5, 6]);
      this.stroke(this.ink, 2.5);
      this.pen.setLineDash([]);
      const covers = (center) =>
        center && Math.hypot(center[0] - place[0], center[1] - place[1]) * this.scale < this.em;
      const covered = this.scene.centers.some(covers);
      this.write(name, x, y + (covered ? -1.9 * this.em : 1), { size: 1.4, weight: 700, alpha: 1 });
    }
  }

  drawCenters({ centers, focus = [] }) {
    const size = centerSize(centers.length);
    centers.forEach((center, cluster) => {
      if (!center) return;
      const [place, color] = [this.toScreen(center), this.color(cluster)];
      if (focus.includes(cluster)) {
        traceShape(this.pen, "circle", place, 2 * size * this.em);
        this.fill(color, 0.22);
        this.stroke(color, 2.5);
      }
      traceShape(this.pen, this.symbol(cluster), place, size * this.em);
      this.stroke(this.paper, 7);
      this.fill(color);
      this.stroke(this.ink, 2.5);
      const lettering = { size: 1.2 * size, weight: 700, color: isLight(color) ? "#111" : "#fff", alpha: 1 };
      this.write(cluster + 1, place[0], place[1] + 1, { ...lettering, most: 1.5 * size * this.em });
    });
  }
}
