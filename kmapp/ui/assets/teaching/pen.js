// The marks' shapes, and tracing them on a canvas.

const polygon = (radii, turn = 0) =>
  radii.map((radius, at) => {
    const angle = ((at / radii.length + turn) * 2 - 0.5) * Math.PI;
    return [radius * Math.cos(angle), radius * Math.sin(angle)];
  });
const turned = (corners) => corners.map(([x, y]) => [(x - y) * Math.SQRT1_2, (x + y) * Math.SQRT1_2]);
const ARM = [
  [1.2, -0.5],
  [1.2, 0.5],
  [0.5, 0.5],
];
const QUARTER_TURNS = [
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, -1],
];
const CROSS = QUARTER_TURNS.flatMap(([cos, sin]) => ARM.map(([x, y]) => [cos * x - sin * y, sin * x + cos * y]));
const SHAPES = {
  circle: polygon(Array(32).fill(1)),
  square: polygon(Array(4).fill(1.25), 1 / 8),
  "triangle-up": polygon(Array(3).fill(1.4)),
  diamond: polygon(Array(4).fill(1.28)),
  cross: CROSS,
  "triangle-down": polygon(Array(3).fill(1.4), 1 / 2),
  x: turned(CROSS),
  star: polygon(Array(5).fill([1.45, 0.72]).flat()),
  pentagon: polygon(Array(5).fill(1.15)),
  "triangle-right": polygon(Array(3).fill(1.4), 1 / 4),
  "triangle-left": polygon(Array(3).fill(1.4), 3 / 4),
};

function trace(pen, corners, closed = true) {
  pen.beginPath();
  for (const [x, y] of corners) pen.lineTo(x, y);
  if (closed) pen.closePath();
}

function traceShape(pen, symbol, [x, y], radius) {
  trace(
    pen,
    SHAPES[symbol].map(([dx, dy]) => [x + dx * radius, y + dy * radius]),
  );
}

// Sizes a canvas to its box, in device pixels, and returns a pen that works in CSS pixels.
function penFor(canvas, width, height) {
  [canvas.width, canvas.height] = [width, height].map((side) => Math.max(1, Math.round(side * devicePixelRatio)));
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineJoin = pen.lineCap = "round";
  return pen;
}

const LIGHT_FROM = 135; // luma, out of 255

function isLight(color) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > LIGHT_FROM;
}
