"""An exercise's points as a small SVG picture, to draw on."""

from string import ascii_uppercase as LETTERS

from kmapp.teaching.exercises.worked import Exercise

_CELL, _MARGIN = 16, 20  # pixels
_GREY, _BLUE = "#858d99", "#3478c4"  # both can be read on white and on black


def sketch(exercise: Exercise) -> str:
    """A grid for points in the plane, or a number line."""
    points, flat = exercise.points.astype(int), exercise.points.shape[1] == 1
    last = max(int(points.max()), 9)
    width = last * _CELL + 2 * _MARGIN
    height = 3 * _MARGIN if flat else width

    def at(x: int, y: int = 0) -> tuple[int, int]:
        return _MARGIN + x * _CELL, height - _MARGIN - y * _CELL

    left, floor = at(0)
    lines, marks = [f"M{left} {floor}H{at(last)[0]}"], []
    for value in range(last + 1):
        x, y = at(value, value)
        lines.append(f"M{x} {floor - 4}v8" if flat else f"M{x} {floor}V{_MARGIN}M{left} {y}H{width - _MARGIN}")
        if not flat or value % 2 == 0:
            marks.append(_text(x, floor + 16, value))
        if not flat:
            marks.append(_text(left - 11, y + 4, value))
    for letter, point in zip(LETTERS, points.tolist(), strict=False):
        x, y = at(*point)
        name = _text(x if flat else x + 8, y - 9 if flat else y - 4, letter)
        marks.append(f'<g fill="{_BLUE}" font-size="13" font-weight="700"><circle cx="{x}" cy="{y}" r="4"/>{name}</g>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="Arial, sans-serif" font-size="10" text-anchor="middle" fill="{_GREY}">'
        f'<path d="{"".join(lines)}" stroke="{_GREY}" stroke-opacity="{1 if flat else 0.35}"/>{"".join(marks)}</svg>'
    )


def _text(x: int, y: int, text: object) -> str:
    return f'<text x="{x}" y="{y}">{text}</text>'
