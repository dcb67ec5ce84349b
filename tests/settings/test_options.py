from typing import Literal, get_args, get_origin, get_type_hints

import kmapp
from kmapp.settings import FIELDS, Options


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
