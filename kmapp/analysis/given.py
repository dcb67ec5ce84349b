"""Results that were reached elsewhere and are handed to an analysis: by a saved model, or by a run on Dask."""

from dataclasses import dataclass

from kmapp.engine.clustering import Clustering
from kmapp.errors import Notice
from kmapp.prepare import Features
from kmapp.segments.profiles import Profiles
from kmapp.settings import Settings


@dataclass(frozen=True, eq=False)
class Given:
    """Each part stands in for the stage that would compute it, while that stage's settings are as they are here."""

    settings: Settings
    features: Features
    clustering: Clustering | None = None
    profiles: Profiles | None = None
    names: tuple[str, ...] | None = None
    notices: tuple[Notice, ...] = ()
