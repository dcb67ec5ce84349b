"""Every choice and its default, frozen and validated."""

from difflib import get_close_matches
from typing import Any, Self

from kmapp.errors import InputError
from kmapp.settings.base import Record
from kmapp.settings.fitting import Fitting, Search
from kmapp.settings.preparation import Preparation
from kmapp.settings.reading import Reading
from kmapp.settings.shaping import Shaping

__all__ = ["Fitting", "Preparation", "Reading", "Search", "Settings", "Shaping"]

_AS_IN_SCIKIT_LEARN = {"n_clusters": "k", "n_init": "restarts", "random_state": "seed", "algorithm": "method"}


class Settings(Record):
    """One group per stage of the pipeline. Option names are unique across groups, so callers use them flat."""

    reading: Reading = Reading()
    shaping: Shaping = Shaping()
    preparation: Preparation = Preparation()
    search: Search = Search()
    fitting: Fitting = Fitting()

    def options(self) -> dict[str, Any]:
        return {name: value for _, group in self for name, value in group}

    def with_options(self, **options: Any) -> Self:
        known = self.options()
        for name in options.keys() - known.keys():
            close = [_AS_IN_SCIKIT_LEARN[name]] if name in _AS_IN_SCIKIT_LEARN else get_close_matches(name, known, n=1)
            hint = "".join(f" Did you mean '{one}'?" for one in close)
            raise InputError(f"There is no setting called '{name}'.{hint}")
        for given, init in (("rules", "rules"), ("centers", "manual")):
            if options.get(given):
                options.setdefault("init", init)
        groups = {
            title: group.changed(**{name: options[name] for name, _ in group if name in options})
            for title, group in self
        }
        return self.changed(**groups)
