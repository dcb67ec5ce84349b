"""Every key is worked again here in exact fractions, from the numbers that the student is given."""

from fractions import Fraction
from html import escape
from itertools import product

import pytest
from click.testing import CliRunner
from sklearn.metrics import silhouette_samples

from kmapp.cli import main
from kmapp.teaching.exercises.marking import first_slip, read_number
from kmapp.teaching.exercises.problems import KINDS, exercises


def of_kind(kind):
    found = [one for seed in (1, 2) for one in exercises(40, seed) if one.kind == kind]
    assert len(found) == 16
    for exercise in found:
        assert not (exercise.points % 1).any() and 0 <= exercise.points.min() <= exercise.points.max() < 25
        points = [[Fraction(int(value)) for value in point] for point in exercise.points]
        yield exercise, points, [[blank.answer for blank in step.blanks] for step in exercise.steps]


def square(a, b):
    return sum((x - y) ** 2 for x, y in zip(a, b, strict=True))


def assign(points, centers):
    squares = [[square(point, center) for center in centers] for point in points]
    assert all(row.count(min(row)) == 1 for row in squares)
    return [row.index(min(row)) + 1 for row in squares]


def means(points, labels):
    groups = [[p for p, label in zip(points, labels, strict=True) if label == own] for own in sorted(set(labels))]
    return [[sum(values) / len(group) for values in zip(*group, strict=True)] for group in groups]


def clean(centers):
    values = [value for center in centers for value in center]
    assert all(value.denominator <= 2 for value in values)
    return values


def inertia(points, labels):
    centers = means(points, labels)
    return sum(square(point, centers[label - 1]) for point, label in zip(points, labels, strict=True))


def run(points, given):
    steps = [assign(points, [points[at] for at in given])]
    while len(steps) < 3 or steps[-1] != steps[-3]:
        centers = means(points, steps[-1])
        steps += [clean(centers), assign(points, centers)]
    assert 2 <= (len(steps) + 1) / 2 <= 4
    return [*steps, [inertia(points, steps[-1])]]


def test_one_step():
    for exercise, points, key in of_kind("step"):
        labels = assign(points, [points[at] for at in exercise.given])
        assert key == [labels, clean(means(points, labels)), [inertia(points, labels)]]


def test_a_full_run():
    for exercise, points, key in of_kind("run"):
        assert key == run(points, exercise.given) and key[0] != key[2]


def test_a_bad_start_ends_above_the_best_of_all_groupings():
    groupings = [(1, *rest) for rest in product((1, 2, 3), repeat=5) if {2, 3} <= set(rest)]
    groupings = [labels for labels in groupings if labels.index(2) < labels.index(3)]
    for exercise, points, key in of_kind("start"):
        best = min(groupings, key=lambda labels: inertia(points, labels))
        assert key == [*run(points, exercise.given), clean(means(points, best)), [inertia(points, best)]]
        assert key[-3] > key[-1]


def test_a_silhouette():
    for exercise, points, key in of_kind("silhouette"):
        for at, answers in zip(exercise.given, key, strict=True):
            distances = [abs(point[0] - points[at][0]) for point in points]
            own, other = (distances[:3], distances[3:]) if at < 3 else (distances[3:], distances[:3])
            a, b = sum(own) / 2, sum(other) / 3
            assert answers == [a, b, (b - a) / max(a, b)]
            assert answers[2] == pytest.approx(silhouette_samples(exercise.points, [0, 0, 0, 1, 1, 1])[at])


def test_the_probabilities_of_k_means_plus_plus():
    for exercise, points, key in of_kind("seeding"):
        expected = []
        for chosen in (exercise.given[:1], exercise.given):
            others = [point for at, point in enumerate(points) if at not in chosen]
            squares = [min(square(point, points[at]) for at in chosen) for point in others]
            expected += [squares, [value / sum(squares) for value in squares]]
        assert key == expected


def test_a_seed_fixes_the_sheet_whatever_its_length_and_nothing_repeats():
    short, long, other = ([one.statement for one in exercises(*of)] for of in [(7, 1), (40, 1), (40, 2)])
    assert short == long[:7] and len({*long, *other}) == 80


@pytest.mark.parametrize("number", range(len(KINDS)))
def test_the_first_slip_is_found_whatever_follows_it(number):
    exercise = exercises(40, 1)[number]
    right = [[str(blank.answer) for blank in step.blanks] for step in exercise.steps]
    assert first_slip(exercise, right) is None
    for at, step in enumerate(exercise.steps):
        later = [["99"] * len(answers) for answers in right[at + 1 :]]
        for typed, why in [
            (str(step.blanks[-1].answer + Fraction(1, 1000)), "wrong"),
            (" ", "empty"),
            ("x", "unreadable"),
        ]:
            slip = first_slip(exercise, [*right[:at], [*right[at][:-1], typed], *later])
            assert slip == (at, step.blanks[-1], typed, why)


def test_probabilities_may_be_rounded_to_two_decimals():
    exercise = exercises(40, 1)[4]
    for error, passes in [(0, True), (0.011, False)]:
        typed = [
            [f"{float(blank.answer) + error * blank.may_round:.2f}" for blank in step.blanks] for step in exercise.steps
        ]
        assert (first_slip(exercise, typed) is None) == passes


def test_numbers_are_read_as_students_write_them():
    assert {read_number(text) for text in ("2.5", " 2,5 ", "5 / 2", "250 %", "+2.50")} == {Fraction(5, 2)}
    assert read_number("−.5") == Fraction(-1, 2)
    assert {read_number(text) for text in ("1/0", "1e999999999", "nan", "2 1/2", "")} == {None}


def test_the_command_writes_a_sheet_without_answers_and_a_key_with_them(tmp_path):
    sheet, key = tmp_path / "sheet.html", tmp_path / "key.html"
    assert CliRunner().invoke(main, ["exercises", "--count", "7", "--out", sheet, "--key", key]).exit_code == 0
    asked, told = (path.read_text(encoding="utf-8") for path in (sheet, key))
    for exercise in exercises(7, 1):
        workings = [escape(blank.working) for step in exercise.steps for blank in step.blanks]
        assert exercise.statement in asked and all(line in told and line not in asked for line in workings)
    for wrong in (["--count", "0"], ["--seed", "-1"], ["--key", sheet], ["--key", tmp_path / "key.pdf"]):
        assert CliRunner().invoke(main, ["exercises", "--out", sheet, *wrong]).exit_code == 2
    assert sheet.read_text(encoding="utf-8") == asked
