"""Settings written out as a command line or a script that reproduces them."""

import csv
import io
import json
import shlex
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from kmapp.settings import Settings

QUOTED = ("labels", "headlines")  # free text after an =, which is quoted if it holds one
_DECK = "segments.pptx"
_FLAGS = {
    "transforms": "column-transform",
    "treat_as": "treat",
    "missing_codes": "missing-code",
    "batteries": "battery",
    "labels": "column-label",
    "scales": "answer-order",
}


class Within(NamedTuple):
    """A look inside a segment, with the options that were changed there."""

    segment: int
    options: dict[str, Any]

    @classmethod
    def of(cls, segment: int, inherited: Settings, settings: Settings) -> "Within":
        before = inherited.model_dump(mode="json")
        groups = settings.model_dump(mode="json").items()
        return cls(
            segment, {name: new for title, group in groups for name, new in group.items() if new != before[title][name]}
        )

    @property
    def has_flags(self) -> bool:
        """No flag empties a setting, or turns a switch back to its default."""
        defaults = Settings().options()
        switched_back = any(value is defaults[name] for name, value in self.options.items() if isinstance(value, bool))
        return not switched_back and all(value not in (None, [], {}) for value in self.options.values())


class Telling(NamedTuple):
    """What the user added for the presentation."""

    remarks: Mapping[int, dict[str, str]] = {}  # a name, note or action, by segment number
    value_column: str | None = None
    deck: Mapping[str, Any] = {}

    @property
    def shapes_a_deck(self) -> bool:
        return bool(self.deck) or self.value_column is not None or any("action" in one for one in self.remarks.values())


UNTOLD = Telling()


def flag(name: str, repeated: bool) -> str:
    """An option that holds several values is repeated, so its flag is singular."""
    spelt = _FLAGS.get(name, name.replace("_", "-"))
    return spelt.removesuffix("s") if repeated else spelt


def chosen_options(settings: Settings) -> dict[str, Any]:
    """What differs from the defaults, as plain values."""
    groups = settings.model_dump(mode="json", exclude_defaults=True).values()
    unused = {"rules": settings.fitting.init != "rules", "centers": settings.fitting.init != "manual"}
    return {name: value for group in groups for name, value in group.items() if not unused.get(name)}


def command_line(settings: Settings, file: str, withins: Sequence[Within] = (), telling: Telling = UNTOLD) -> str:
    """For a POSIX shell."""
    words = _flags(chosen_options(settings))
    for segment, options in withins:
        words += [f"--within={segment}", *_flags(options)]
    words += [f"--{field}={at}={text}" for at, texts in telling.remarks.items() for field, text in texts.items()]
    if telling.value_column is not None:
        words.append(f"--value-column={telling.value_column}")
    if telling.shapes_a_deck:
        words += [*_flags(dict(telling.deck)), f"--report={_DECK}"]
    path = f"./{file}" if file.startswith("-") else file
    return shlex.join(["kmapp", "cluster", path, *words, f"--out={_output_beside(file)}"])


def as_flags(options: dict[str, Any]) -> str:
    """Some options as they are added to a command. Empty if they are the defaults."""
    spelt = chosen_options(Settings().with_options(**options))
    return shlex.join(_flags({name: spelt[name] for name in options if name in spelt}))


def _flags(options: dict[str, Any]) -> list[str]:
    words = []
    for name, value in options.items():
        if name in QUOTED:
            value = {column: _quoted_if_needed(label) for column, label in value.items()}
        if isinstance(value, bool):
            words.append(f"--{'' if value else 'no-'}{flag(name, False)}")
        elif isinstance(value, dict):
            words += [f"--{flag(name, True)}={column}={_joined(part)}" for column, part in value.items()]
        elif isinstance(value, list):
            texts = (part if isinstance(part, str) else json.dumps(part, ensure_ascii=False) for part in value)
            words += [f"--{flag(name, True)}={text}" for text in texts]
        else:
            words.append(f"--{flag(name, False)}={value}")
    return words


def _quoted_if_needed(label: str) -> str:
    return '"' + label.replace('"', '""') + '"' if "=" in label or '"' in label else label


def _output_beside(file: str) -> str:
    return "segments-2.csv" if file.lower() == "segments.csv" else "segments.csv"


def _joined(value: Any) -> str:
    """As a line of CSV, since a worded answer may have a comma in it."""
    if not isinstance(value, list):
        return str(value)
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(value)
    return line.getvalue()


def script(
    settings: Settings,
    file: str,
    telling: Telling = UNTOLD,
    sample: str | None = None,
    withins: Sequence[Within] = (),
) -> str:
    """Users' text appears only as Python literals."""
    source = f"kmapp.load_sample({sample!r})" if sample else repr(file)
    lines = ["import kmapp", "", "result = kmapp.analyze(", f"    {source},"]
    lines += [f"    {name}={value!r}," for name, value in chosen_options(settings).items()]
    lines.append(")")
    for segment, options in withins:
        arguments = [str(segment), *(f"{name}={value!r}" for name, value in options.items())]
        lines.append(f"result = result.within({', '.join(arguments)})")
    for segment, fields in telling.remarks.items():
        lines.append(
            f"result = result.with_edits({segment}, {', '.join(f'{key}={text!r}' for key, text in fields.items())})"
        )
    if telling.value_column is not None:
        lines.append(f"result = result.with_edits(value_column={telling.value_column!r})")
    if telling.deck:
        lines.append(f"result = result.with_edits(deck={dict(telling.deck)!r})")
    if telling.shapes_a_deck:
        lines.append(f'result.report("{_DECK}")')
    return "\n".join([*lines, f'kmapp.write_table(result.labelled(), "{_output_beside(file)}")', ""])
