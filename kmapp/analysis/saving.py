"""An analysis as a saved Model."""

from kmapp.analysis.description import Description
from kmapp.analysis.explaining import unclipped_distances_of
from kmapp.analysis.fit import Fit
from kmapp.analysis.memory import remembered
from kmapp.analysis.prepared import Prepared
from kmapp.errors import InputError
from kmapp.methods import METHODS
from kmapp.model import Model, Segment
from kmapp.model.saved import FORMAT, fingerprint, reaches
from kmapp.settings import Settings


def cannot_score(settings: Settings) -> str:
    return (
        f"{METHODS[settings.fitting.method].title} has no centres to assign new rows by, so it cannot be "
        "saved as a model. Use k-means, k-medians, k-medoids, fuzzy c-means, a Gaussian mixture or latent classes."
    )


def model_of(description: Description) -> Model:
    """What it takes to score new rows, or to restore this analysis later."""
    fit = description.fit
    features, clustering, read = fit.features, fit.clustering, fit.prepared.table.decisions
    if not clustering.scorable:
        raise InputError(cannot_score(fit.settings), code="no-centres", option="method")
    far = _radii(fit)
    named = {at for at, remark in description.remarks.items() if remark.name}
    segments = [
        Segment(name=card.name, named_by_user=at in named, note=card.note, size=card.size, center=center, reach=far[at])
        for at, (card, center) in enumerate(zip(description.cards, clustering.centers.tolist(), strict=True))
    ]
    return Model.of(
        kmapp_model=FORMAT,
        settings=fit.settings,
        encoder=features.encoder,
        geometry=clustering.geometry,
        segments=tuple(segments),
        fingerprint=_fingerprint(fit.prepared),
        label_column=features.label_column,
        value_column=description.edits.value_column,
        date_order=read.date_order,
        decimal_comma=read.decimal == ",",
        units={name: read.units[name][0] for name in features.fitted if len(read.units.get(name, ())) == 1},
    )


@remembered
def _radii(fit: Fit) -> list[float]:
    return reaches(unclipped_distances_of(fit), fit.clustering.labels, fit.k)


@remembered
def _fingerprint(prepared: Prepared) -> str:
    return fingerprint(prepared.features.encoder, prepared.table.frame)
