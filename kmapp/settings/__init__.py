"""Every choice and its default, frozen and validated."""

from difflib import get_close_matches
from typing import Any, Literal, Self, Unpack, get_args, get_origin

from kmapp.errors import InputError
from kmapp.settings.base import Record
from kmapp.settings.fitting import Fitting, Search
from kmapp.settings.options import Options
from kmapp.settings.preparation import Preparation
from kmapp.settings.reading import Reading
from kmapp.settings.shaping import Shaping

__all__ = ["FIELDS", "Fitting", "Options", "Preparation", "Reading", "Search", "Settings", "Shaping"]

_AS_IN_SCIKIT_LEARN = {"n_clusters": "k", "n_init": "restarts", "random_state": "seed", "algorithm": "method"}


class Settings(Record):
    """Every choice behind an analysis, in one group per stage. Names are unique, so callers use them flat.

    Attributes
    ----------
    reading, shaping, preparation, search, fitting
        How the file is read, what kind of data it is, how columns become numbers, which k are compared, and how
        the rows are clustered.

    Examples
    --------
    >>> import kmapp
    >>> settings = kmapp.Settings().with_options(k=4, scale="robust")
    >>> settings.fitting.k, settings.preparation.scale
    (4, 'robust')
    """

    reading: Reading = Reading()
    shaping: Shaping = Shaping()
    preparation: Preparation = Preparation()
    search: Search = Search()
    fitting: Fitting = Fitting()

    def options(self) -> dict[str, Any]:
        """Every setting by name, as keywords for `analyze`.

        Examples
        --------
        >>> Settings().options()["method"]
        'kmeans'
        """
        return {name: value for _, group in self for name, value in group}

    def with_options(self, **options: Unpack[Options]) -> Self:
        """A copy with some settings changed. Giving `rules` or `centers` also chooses that start.

        Raises
        ------
        InputError
            If there is no such setting, or it cannot take the value.

        Examples
        --------
        >>> Settings().with_options(n_clusters=3)
        Traceback (most recent call last):
        kmapp.errors.InputError: There is no setting called 'n_clusters'. Did you mean 'k'?
        """
        given: dict[str, Any] = dict(options)
        for name in given.keys() - FIELDS.keys():
            close = [_AS_IN_SCIKIT_LEARN[name]] if name in _AS_IN_SCIKIT_LEARN else get_close_matches(name, FIELDS, n=1)
            hint = f" Did you mean '{close[0]}'?" if close else ""
            raise InputError(f"There is no setting called '{name}'.{hint}", code="unknown-setting")
        for name, value in given.items():
            if isinstance(value, str) and get_origin(FIELDS[name].annotation) is tuple:  # one will do for a list
                given[name] = (value,)
        groups = {
            title: group.changed(**{name: given[name] for name, _ in group if name in given}) for title, group in self
        }
        for name, init in (("rules", "rules"), ("centers", "manual")):
            if name in given and "init" not in given and getattr(groups["fitting"], name):
                groups["fitting"] = groups["fitting"].changed(init=init)
                break
        return self.changed(**groups)


FIELDS = {name: field for _, group in Settings() for name, field in type(group).model_fields.items()}


def options_reference() -> str:
    """Every setting with its default and meaning, as a section of a NumPy-style docstring."""
    lines = ["Other Parameters", "----------------"]
    for name, default in Settings().options().items():
        values = [value for part in _choice_lists(FIELDS[name].annotation) for value in get_args(part)]
        choices = f"{{{', '.join(map(repr, values))}}}, " if values else ""
        lines += [f"{name} : {choices}default {default!r}", f"    {FIELDS[name].description}"]
    return "\n".join(lines)


def _choice_lists(annotation: Any) -> list[Any]:
    """The lists of choices in an annotation such as ``Literal["a", "b"] | None``."""
    return [part for part in (annotation, *get_args(annotation)) if get_origin(part) is Literal]
