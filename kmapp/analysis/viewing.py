"""Which view the settings ask for, and when the search may choose one unasked."""

from kmapp.errors import Notice
from kmapp.methods import METHODS
from kmapp.selection.views import wording
from kmapp.selection.views.search import Search
from kmapp.selection.views.spaces import View
from kmapp.settings import Fitting, Settings
from kmapp.settings.preparation import Preparation, ViewName

# Settings of the preparation by which the user says what the space is to be.
_SHAPING = ("derive", "columns", "transform", "transforms", "scale", "column_weights", "treat_as")


def takes_views(fitting: Fitting) -> bool:
    """Latent classes and Gower's distance work on the columns themselves."""
    return not METHODS[fitting.method].uses_categories and fitting.metric != "gower"


def wanted_view(settings: Settings) -> ViewName:
    """The setting, except that "auto" only offers once the user has shaped the space or placed something in it."""
    preparation, fitting, default = settings.preparation, settings.fitting, Preparation()
    if not takes_views(fitting):
        return "plain"
    if preparation.view != "auto":
        return preparation.view
    shaped = any(getattr(preparation, name) != getattr(default, name) for name in _SHAPING)
    chose_columns = not {"fit", "describe", "ignore"}.isdisjoint(preparation.roles.values())
    chose_distance = fitting.metric not in ("auto", "euclidean") or fitting.eps or fitting.threshold
    return "plain" if shaped or chose_columns or chose_distance or fitting.init in ("rules", "manual") else "auto"


def view_notices(search: Search, settings: Settings, view: View | None) -> tuple[Notice, ...]:
    asked = settings.preparation.view
    if not view and asked not in ("auto", "plain"):
        told = (
            f"The view '{asked}' does not apply to this table with these settings, so the columns are used as they are."
        )
        return (Notice(told, warning=True, code="view-refused", option="view"),)
    if not view:
        return ()
    how = wording.reason(search, view) if asked == "auto" else f"{wording.built_on(search, view)}."
    advice = "For the columns as they are, choose the plain view (--view plain)."
    return (Notice(f"The segments are built {how}", code="view", columns=view.columns, option="view", advice=advice),)


def saved_view_notices(name: ViewName) -> tuple[Notice, ...]:
    """For a restored model, whose view is applied as it was saved and not searched for again."""
    if name == "plain":
        return ()
    return (Notice(f"The segments keep the view that was saved: {wording.TITLES[name].lower()}.", code="view"),)
