"""What a view is and why it is worth a look, in the user's terms."""

from kmapp.phrases import count, listed
from kmapp.selection.views.search import Search
from kmapp.selection.views.spaces import View
from kmapp.settings.preparation import ViewName

TITLES: dict[ViewName, str] = {
    "auto": "Automatic",
    "plain": "On the columns as they are",
    "categories": "With the categories",
    "mix": "By mix, size set aside",
    "level": "With rating style set aside",
    "columns": "On the telling columns",
    "balanced": "With repeats counting less",
    "learned": "By a learned distance",
}


def built_on(search: Search, view: View) -> str:
    """Completes "The segments are built ..."."""
    fitted = len(search.features.fitted)
    return {
        "plain": f"on {count(fitted, 'column')}, each counting as it was prepared",
        "categories": f"on the measurements and on {count(len(view.columns), 'category', 'categories')}",
        "mix": "on the ratios between the amounts, setting overall size aside",
        "level": "on which items a row rates above its own average, setting that average aside",
        "columns": f"on {len(view.columns)} of the {fitted} columns ({listed(view.columns, most=4)})",
        "balanced": "so that columns which say much the same count for less",
        "learned": "on the combinations of the columns that part the rows best",
    }[view.name]


def reason(search: Search, view: View) -> str:
    """One sentence on a view that is clearly better than the plain one."""
    if view.name == "categories":
        why = "the categories go together in ways that the measurements alone miss"
    else:
        plainly = "blur" if search.plain.halves.best.found else "hide"
        why = f"that shows gaps between groups which the columns as they are {plainly}"
    return f"{built_on(search, view)}, because {why}."
