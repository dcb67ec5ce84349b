import ast
import inspect
from typing import Literal, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import kmapp
from kmapp.cli import main
from kmapp.errors import InputError
from kmapp.settings import FIELDS, Options, Settings


def choices(annotation):
    if get_origin(annotation) is Literal:
        return set(get_args(annotation))
    return {value for part in get_args(annotation) for value in choices(part)}


def test_options_lists_every_setting_with_its_choices():
    """A new setting needs its line in kmapp/settings/options.py."""
    hinted = {name: choices(hint) for name, hint in get_type_hints(Options).items()}
    assert hinted == {name: choices(field.annotation) for name, field in FIELDS.items()}


def test_help_tells_every_setting():
    assert [name for name, field in FIELDS.items() if not field.description] == []
    assert "scale : {'standard', 'minmax', 'robust', 'none'}, default 'standard'\n    How" in kmapp.analyze.__doc__


def test_help_says_what_a_switch_does_when_it_is_on():
    assert "refine : default True\n    Refine by centre swaps" in kmapp.analyze.__doc__
    shown = " ".join(CliRunner().invoke(main, ["cluster", "--help"]).output.split())
    assert "--no-refine Do not refine by centre swaps" in shown
    assert "--no-find-codes Do not look for values such as -999" in shown


def test_an_editor_and_help_say_the_same():
    _, *body = ast.parse(inspect.getsource(Options)).body[0].body
    hints = {field.target.id: text.value.value for field, text in zip(body[::2], body[1::2], strict=True)}
    assert [name for name, field in FIELDS.items() if hints[name] != field.description] == ["derive"]  # by its example


@pytest.mark.parametrize(
    "name, one", [("steps", "merge 1 2"), ("rules", "Big: a > 1"), ("centers", "a=1, b=2"), ("text_columns", "Zip")]
)
def test_one_text_will_do_for_a_list(name, one):
    assert Settings().with_options(**{name: one}) == Settings().with_options(**{name: [one]}) != Settings()


@pytest.mark.parametrize("centers", [np.ones((3, 2)), [[1, 2], [3, 4]], pd.DataFrame({"a": [1, 2]})])
def test_centres_without_names_are_refused_with_an_example(centers):
    with pytest.raises(InputError, match="by its columns' names") as refusal:
        Settings().with_options(centers=centers)
    assert refusal.value.option == "centers"
