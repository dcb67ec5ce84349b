"""Every public name, and every method and property of a public class, is documented with an example."""

import doctest
import inspect
from functools import cached_property

import kmapp


def members_of(kind):
    """Those that kmapp wrote, for users to call. Fields are told of in the class's own docstring."""
    for owner in (base for base in kind.__mro__ if base.__module__.startswith("kmapp.")):
        for name, member in vars(owner).items():
            is_code = inspect.isfunction(member) or isinstance(member, property | cached_property | classmethod)
            if is_code and not name.startswith("_") and not name.startswith("model_"):
                yield name, inspect.getattr_static(kind, name)


def documented():
    for name in kmapp.__all__:
        yield name, (public := getattr(kmapp, name))
        if inspect.isclass(public):
            yield from ((f"{name}.{own}", member) for own, member in members_of(public))
    yield "data.retype", kmapp.data.retype


def test_each_has_a_docstring_with_an_example():
    """The examples themselves run as doctests."""
    parser = doctest.DocTestParser()
    assert sorted({name for name, public in documented() if not parser.get_examples(public.__doc__ or "")}) == []
