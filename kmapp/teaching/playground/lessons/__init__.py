"""Short lessons. Each sets a scene, asks for a prediction, and answers with what the engine did."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from kmapp.teaching.playground.lessons import algorithm, judgement
from kmapp.teaching.playground.lessons.parts import Lesson

LESSONS: dict[str, tuple[str, Callable[[], Lesson]]] = {
    "steps": ("The two steps", algorithm.two_steps),
    "mean": ("Why the mean", algorithm.why_the_mean),
    "start": ("A bad start", algorithm.bad_start),
    "scaling": ("Why scaling matters", algorithm.scaling),
    "outlier": ("One outlier", algorithm.outlier),
    "k": ("Choosing k", algorithm.choosing_k),
    "shapes": ("Shapes it cannot find", algorithm.shapes),
    "noise": ("Clusters in pure noise", judgement.noise),
    "irrelevant": ("An irrelevant column", judgement.irrelevant_column),
    "size": ("Overall size", judgement.overall_size),
    "mixture": ("Soft assignment", judgement.soft_assignment),
    "photo": ("A photograph's colours", judgement.photograph),
}


@cache
def lesson(key: str) -> Lesson:
    made = LESSONS[key][1]()
    return replace(made, scene=replace(made.scene, lesson=key))
