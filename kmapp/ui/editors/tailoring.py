"""The Prepare page's controls for filtering rows and deriving columns."""

from datetime import date
from functools import partial
from typing import Any, get_args

import numpy as np
import pandas as pd
import streamlit as st

from kmapp.errors import InputError
from kmapp.phrases import as_written, listed
from kmapp.prepare.tailoring.formulas import columns_in
from kmapp.prepare.tailoring.lassos import described, lasso
from kmapp.prepare.tailoring.offers import Offer, offers
from kmapp.prepare.tailoring.tailor import own_cells, tailored
from kmapp.settings import Settings
from kmapp.settings.fitting import NO_LIMITS, Comparison, Condition, conditions_in
from kmapp.settings.preparation import PER_COLUMN, LassoAction
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain
from kmapp.ui.widgets import attempt, attempt_beside, refusal_beside, single_click_key

MOST_LEVELS = 200  # that are offered in a list
PANEL = 560  # pixels
FORMULAS = (
    "Columns and numbers with + − * / and brackets. Also `share(part, whole)`, `days_since(date)` and "
    "`years_since(date, 2024-12-31)`. A division by zero is missing."
)


def tailor(workspace: Workspace, **options: Any) -> None:
    """Change settings, unless the formulas or the filter could then not be applied."""
    analysis = workspace.analysis
    tailored(analysis.table, analysis.settings.with_options(**options).preparation)
    workspace.change(**options)


def tailoring_controls(workspace: Workspace, bar: st.delta_generator.DeltaGenerator) -> None:
    if workspace.analysis.table.picture:
        return
    panels = {
        "filter": ("Filter rows", ":material/filter_alt:", _filter),
        "derive": ("Derive columns", ":material/calculate:", _derive),
    }
    for key, (title, icon, body) in panels.items():
        if (panel := bar.popover(title, icon=icon, key=f"panel:{key}", on_change="rerun")).open:
            with panel.container(width=PANEL):
                body(workspace)


def filter_line(workspace: Workspace) -> None:
    preparation = workspace.analysis.settings.preparation
    if parts := [*filter(None, [preparation.where]), *map(described, preparation.lassos)]:
        st.caption(f":material/filter_alt: {plain('; '.join(parts))}. The other rows stay in the export.")


def lasso_buttons(workspace: Workspace, rows: np.ndarray) -> None:
    """For rows that are selected on a map."""
    table, preparation = workspace.analysis.table, workspace.analysis.settings.preparation

    def apply(action: LassoAction) -> None:
        entry = lasso(action, own_cells(table, preparation), rows)
        tailor(workspace, lassos=(*preparation.lassos, entry))

    titles: dict[LassoAction, str] = {"leave-out": "Leave these out", "keep-only": "Keep only these"}
    told = "The segments are found again. Every row stays in the export, and Prepare lists the filter."
    for action, title in titles.items() if not table.picture else ():
        st.button(title, key=single_click_key("lasso", action), help=told, on_click=attempt(apply, action))


def _filter(workspace: Workspace) -> None:
    preparation = workspace.analysis.settings.preparation
    _condition_builder(workspace)
    if "refusal:where" not in st.session_state:  # or what was typed is kept, to be mended
        st.session_state["setting:where"] = preparation.where
    st.text_input(
        "Only rows where",
        key="setting:where",
        placeholder="Every row. Add a condition above, or type: Age >= 55 and Region = North",
        help="Conditions are joined by *and*. A missing value meets none. Empty this to use every row.",
        on_change=attempt_beside("where", lambda: tailor(workspace, where=st.session_state["setting:where"])),
    )
    refusal_beside("where")
    for at, entry in enumerate(preparation.lassos):
        others = preparation.lassos[:at] + preparation.lassos[at + 1 :]
        _removable(described(entry), ("lasso", at, entry), attempt(workspace.change, lassos=others))
    st.caption("Or draw around rows on the map of the Clusters page, to leave them out or to keep only those.")


def _condition_builder(workspace: Workspace) -> None:
    frame, row = _columns(workspace), st.container(horizontal=True, vertical_alignment="bottom")
    name = row.selectbox("Keep rows by", list(frame.columns), index=None, key="condition:column", width=170)
    cells = frame[name].dropna() if name else pd.Series(dtype=float)
    is_text = cells.dtype.kind in "Ob"
    comparisons = ["=", "!="] if is_text else list(get_args(Comparison))
    comparison = row.selectbox("Is", comparisons, key=f"condition:is:{is_text}", width=85)
    key = f"condition:value:{name}"
    if is_text and len(levels := cells.unique()) <= MOST_LEVELS:
        value = row.selectbox("Level", sorted(map(as_written, levels)), key=key)
    else:
        middle = "" if is_text or cells.empty else as_written(cells.quantile(0.5, "lower")).removesuffix(" 00:00:00")
        value = row.text_input("Value", middle, key=key)

    def add() -> None:
        typed = st.session_state[key]  # a click may arrive together with the last keystrokes
        added = Condition.of(column=name, comparison=comparison, value=typed).text
        tailor(workspace, where=" and ".join(filter(None, [workspace.analysis.settings.preparation.where, added])))

    row.button("Add", key="condition:add", on_click=attempt_beside("condition", add), disabled=not (name and value))
    refusal_beside("condition")


def _columns(workspace: Workspace) -> pd.DataFrame:
    """Without the derived columns while the preparation is refused: this control may be what mends it."""
    try:
        return workspace.analysis.prepared.frame
    except InputError:
        return workspace.analysis.table.frame


def _derive(workspace: Workspace) -> None:
    settings = workspace.analysis.settings

    def add() -> None:
        name, formula = st.session_state["derive:name"].strip(), st.session_state["derive:formula"].strip()
        if not formula:
            raise InputError("The formula is empty. Write one, such as: Spend / Orders")
        tailor(workspace, derive=settings.preparation.derive | {name or formula.replace('"', ""): formula})
        st.session_state["derive:name"] = st.session_state["derive:formula"] = ""

    with st.form("derive", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Name", key="derive:name", placeholder="Per order", width=150)
        st.text_input("Formula", key="derive:formula", placeholder="Spend / Orders")
        st.form_submit_button("Add column", key="derive:add", on_click=attempt_beside("derive", add))
    refusal_beside("derive")
    st.caption(FORMULAS)
    for offer in _offers(workspace):
        st.button(
            plain(offer.title),
            icon=":material/add:",
            key=single_click_key("offer", offer.title),
            help="The columns that it is made from will then only describe the segments." if offer.replaces else None,
            on_click=attempt_beside("derive", partial(tailor, workspace, **taking(offer, settings))),
        )
    for name, formula in settings.preparation.derive.items():
        remove = attempt_beside("derive", partial(remove_columns, workspace, {name}))
        _removable(f"{name} = {formula}", ("derived", name), remove)
    if len(names := set(settings.preparation.derive)) > 1:
        st.button(
            "Remove all",
            key="derive:none",
            on_click=attempt_beside("derive", partial(remove_columns, workspace, names)),
        )


def _offers(workspace: Workspace) -> list[Offer]:
    try:
        return offers(workspace.analysis.prepared.plain_features, workspace.analysis.table.units, date.today())
    except InputError:
        return []


def _removable(text: str, subject: tuple[object, ...], remove: Any) -> None:
    left, right = st.columns([6, 1], vertical_alignment="center")
    left.markdown(plain(text))
    right.button("Remove", key=single_click_key("remove", *subject), type="tertiary", on_click=remove)


def taking(offer: Offer, settings: Settings) -> dict[str, Any]:
    preparation = settings.preparation
    roles = dict.fromkeys(offer.replaces, "describe")
    if preparation.columns is not None:
        roles |= dict.fromkeys(offer.formulas, "fit")
    return {"derive": preparation.derive | offer.formulas, "roles": preparation.roles | roles}


def remove_columns(workspace: Workspace, names: set[str]) -> None:
    """With all that was set for them. An input that only described is automatic again once no formula uses it."""
    analysis = workspace.analysis
    present, defaults, options = analysis.settings.options(), Settings().options(), dict[str, Any]()
    for option in ("derive", *PER_COLUMN):
        if isinstance(given := present[option], dict):
            options[option] = {column: value for column, value in given.items() if column not in names}
        elif given:
            options[option] = [column for column in given if column not in names] or defaults[option]
    known = [*analysis.table.frame.columns, *present["derive"]]
    before, after = (
        {name for formula in formulas.values() for name in columns_in(formula, known)}
        for formulas in (present["derive"], options["derive"])
    )
    tested = {condition.column for condition in conditions_in(present["where"]) or ()}
    if needed := names & (after | tested):
        raise InputError(f"Another formula or the filter uses {listed(sorted(needed))}. Change that first.")
    freed = {name for name in before - after if options["roles"].get(name) == "describe"}
    options["roles"] = {name: role for name, role in options["roles"].items() if name not in freed}
    workspace.change(**options, **(NO_LIMITS if present["size_by"] in names else {}))
