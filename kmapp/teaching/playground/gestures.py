"""What the browser may ask for. It is untrusted, so every field is bounded."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter, ValidationError

from kmapp.errors import InputError
from kmapp.settings.base import Record
from kmapp.teaching.playground.scene import MOST_CENTERS, MOST_POINTS

MOST_GESTURES = 50  # in one message

Coordinate = Annotated[float, Field(ge=-1000, le=1000)]
Place = tuple[Coordinate, Coordinate]
Name = Annotated[str, Field(max_length=20)]


class Gesture(Record):
    """`kind` says which of the other fields count."""

    kind: Literal[
        "place", "drag", "remove", "seed", "unseed",
        "paint", "erase", "clear", "shape", "split",
        "assign", "move", "step", "run", "rewind", "undo", "lesson", "guess",
    ]  # fmt: skip
    pane: int = Field(0, ge=0, le=1)
    center: int = Field(0, ge=0, lt=MOST_CENTERS)
    at: Place = (0.0, 0.0)
    along: list[Place] = Field([], max_length=MOST_POINTS)  # the way of the brush or the eraser
    name: Name = ""  # of an initializer, a shape or a lesson
    k: int = Field(1, ge=1, le=MOST_CENTERS)
    choice: int = Field(0, ge=0, le=9)
    continues: bool = False  # the same stroke as the gesture before, so one undo takes back both


_MESSAGE: TypeAdapter[list[Gesture]] = TypeAdapter(Annotated[list[Gesture], Field(max_length=MOST_GESTURES)])


def read_gestures(message: object) -> list[Gesture]:
    try:
        return _MESSAGE.validate_python(message)
    except ValidationError:
        raise InputError("The board sent something that could not be read. Nothing changed; try again.") from None
