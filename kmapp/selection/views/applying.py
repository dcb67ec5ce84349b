"""From a view of the sample to the whole table. The view goes into the Encoder, so new rows get it too."""

from dataclasses import replace

import numpy as np

from kmapp.io import Table
from kmapp.prepare import Features, prepare
from kmapp.selection.views.spaces import CATEGORY_WEIGHT, View
from kmapp.settings.preparation import Preparation, Role

_ADDED = "A category, fitted in this view"
_SET_ASIDE = "Set aside in this view"
_ABOUT_SHAPES = ("log-scale", "rows-clipped", "distant-group")  # codes of notices


def viewed(table: Table, preparation: Preparation, plain: Features, view: View) -> Features:
    if view.name == "categories":
        widened = preparation.changed(
            treat_as=dict.fromkeys(view.columns, "category") | preparation.treat_as,
            column_weights=dict.fromkeys(view.columns, CATEGORY_WEIGHT) | preparation.column_weights,
        )
        features = _with_role(table, plain, widened, view.columns, "fit", _ADDED)
    elif view.name == "columns":
        others = tuple(name for name in plain.fitted if name not in view.columns)
        features = _with_role(table, plain, preparation, others, "describe", _SET_ASIDE)
    else:
        features = _mapped(plain, view)
    return replace(features, encoder=features.encoder.model_copy(update={"view": view.name}))


def _with_role(
    table: Table, plain: Features, preparation: Preparation, names: tuple[str, ...], role: Role, reason: str
) -> Features:
    """Prepared afresh, since the columns decide which rows have enough values to be clustered."""
    features = prepare(
        table, preparation.changed(roles=preparation.roles | dict.fromkeys(names, role)), saved=plain.tailoring
    )
    explained = {name: replace(features.plan[name], reason=reason, automatic=True) for name in names}
    return replace(features, plan=features.plan | explained)


def _mapped(plain: Features, view: View) -> Features:
    encoder = view.encoder
    assert encoder and encoder.projection
    if encoder.columns == plain.encoder.columns:
        components = np.array(encoder.projection.components)
        X = plain.X @ components.T
        X -= components @ encoder.projection.mean
        return replace(plain, encoder=encoder, X=X)
    # The columns of the mix are on a log scale of their own, and are not clipped.
    clipped = {name: rows for name, rows in plain.clipped.items() if name not in view.columns}
    X = encoder.encode(encoder.read(plain.values), plain.rows if plain.excluded else None)
    notices = tuple(notice for notice in plain.notices if notice.code not in _ABOUT_SHAPES)
    return replace(plain, encoder=encoder, X=X, clipped=clipped, distant_group=plain.distant_group[:0], notices=notices)
