"""Racing the initializers on an analysis's own rows."""

from kmapp.analysis.fit import Fit
from kmapp.analysis.memory import remembered
from kmapp.analysis.prepared import Prepared
from kmapp.engine.clustering import Clustering
from kmapp.teaching.advice import advice
from kmapp.teaching.race import Race, race, rerun


@remembered
def race_on(fit: Fit, inits: tuple[str, ...], seeds: int) -> Race:
    k = fit.choice.wanted_k or fit.choice.default_k()
    return race(fit.features, k, fit.settings.fitting, inits, seeds)


@remembered
def worst_run_on(fit: Fit, inits: tuple[str, ...], seeds: int, init: str) -> Clustering:
    """One initializer's worst start in that race, run again on every row and with its steps kept."""
    start = race_on(fit, inits, seeds).run(init, worst=True)["start"]
    return rerun(fit.features, fit.settings.fitting, start)


@remembered
def advice_on(prepared: Prepared) -> list[str]:
    return advice(prepared.features.X)
