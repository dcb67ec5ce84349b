"""The Prepare page's controls for single columns: a quick picker, and the table of roles."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import pandas as pd
import streamlit as st

from kmapp.errors import InputError
from kmapp.prepare import ColumnPlan
from kmapp.prepare.cells import code_text
from kmapp.prepare.roles.plan import having
from kmapp.segments.naming.wording import item
from kmapp.settings import Preparation
from kmapp.settings.preparation import BY_COLUMN, PER_COLUMN
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.widgets import attempt

ROLES = {
    "fit": "Fit",
    "describe": "Describe only",
    "outcome": "Outcome",
    "label": "Row label",
    "weight": "Row weight",
    "ignore": "Left out",
}
TRANSFORMS = {"auto": "Auto", "none": "None", "log1p": "log1p", "yeo-johnson": "Yeo-Johnson"}
TREATMENTS = {"number": "Number", "category": "Category"}
MOST_PICKED = 40  # past that, the picker's tags would fill the screen
ROW_HEIGHT, BORDERS = 35, 3  # pixels
MOST_ROWS_SHOWN = 20


def column_picker(workspace: Workspace, plan: dict[str, ColumnPlan], without_view: Sequence[str] = ()) -> None:
    """It lists the columns of the view in use. Once the user changes them, they are the user's and not a view's."""
    fitted, preparation = having(plan, "fit"), workspace.analysis.settings.preparation

    def store() -> None:
        chosen = st.session_state.fitted
        changed = set(chosen).symmetric_difference(without_view or fitted)
        roles = preparation.roles | {name: "fit" if name in chosen else "describe" for name in plan if name in changed}
        view = "plain" if set(fitted) != set(without_view or fitted) else preparation.view
        workspace.change(roles=roles, view=view)

    def called(name: str) -> str:
        """The label helps to find a column. Those in use stay short."""
        return f"{name}: {plan[name].label}" if plan[name].label and name not in fitted else name

    if len(fitted) <= MOST_PICKED:
        st.session_state.fitted = list(fitted)
        st.multiselect(
            "Columns that shape the segments", list(plan), key="fitted", format_func=called, on_change=attempt(store)
        )


def column_table(workspace: Workspace, plan: dict[str, ColumnPlan], shares: dict[str, float], roles_only: bool) -> None:
    preparation = workspace.analysis.settings.preparation
    # The editor replays its edits over whatever it is given, so each new state of the settings gets a new editor.
    key = f"columns:{hash((workspace.analysis.table.digest, preparation.model_dump_json()))}"
    key += f":{st.session_state.get('column_edits', 0)}"

    def store() -> None:
        st.session_state.column_edits = st.session_state.get("column_edits", 0) + 1  # a refused edit goes too
        workspace.change(**edited_options(st.session_state[key]["edited_rows"], plan, preparation))

    config, frame = st.column_config, workspace.analysis.table.frame
    dates = {name for name, column in plan.items() if column.codes and name in frame and frame[name].dtype.kind == "M"}
    rows_shown = min(len(plan), MOST_ROWS_SHOWN + 0.5)  # half a row shows that there are more
    st.data_editor(
        _rows(plan, preparation, shares, dates),
        key=key,
        on_change=attempt(store),
        hide_index=True,
        height=int(ROW_HEIGHT * (rows_shown + 1)) + BORDERS,
        placeholder="",
        column_order=["Column", "Label", "Role", "Why", "Missing codes"] if roles_only else None,
        disabled=["Column", "Why", "Share of distance"],
        column_config={
            "Column": config.TextColumn(pinned=True, width=_width(["Column", *plan], 280)),
            "Label": config.TextColumn(
                width=280 if any(column.label for column in plan.values()) else 70,
                help="What names, charts and slides call the column, such as the text of a question.",
            ),
            "Role": config.SelectboxColumn(
                options=list(ROLES.values()), required=True, width=105, help="Only Fit shapes segments."
            ),
            "Why": config.TextColumn(width=_width(["Why", *(column.reason for column in plan.values())], 440)),
            "Share of distance": config.ProgressColumn(width=120, min_value=0, max_value=100, format="%.0f%%"),
            "Transform": config.SelectboxColumn(
                options=list(TRANSFORMS.values()), help="Clear it to follow the table."
            ),
            "Weight": config.NumberColumn(min_value=0.01, format="%g", help="2 doubles the column's differences."),
            "Treat as": config.SelectboxColumn(options=list(TREATMENTS.values())),
            "Missing codes": config.TextColumn(
                help="Numbers or dates that mean no value, such as -1; 999. Clear to keep them."
            ),
        },
    )


def _width(texts: Sequence[str], most: int) -> int:
    """In pixels. Left to itself, the grid measures only its first rows."""
    widths = (sum(6 if letter.islower() or letter == " " else 9 for letter in text) for text in set(texts))
    return min(most, 24 + max(widths))


def reset_button(workspace: Workspace) -> None:
    preparation, default = workspace.analysis.settings.preparation, Preparation()
    if changed := {
        name: getattr(default, name) for name in PER_COLUMN if getattr(preparation, name) != getattr(default, name)
    }:
        reset = attempt(workspace.change, **changed)
        st.button("Back to automatic columns", key="automatic", icon=":material/restart_alt:", on_click=reset)


def _rows(
    plan: dict[str, ColumnPlan], preparation: Preparation, shares: dict[str, float], dates: set[str]
) -> pd.DataFrame:
    shared = preparation.transform
    rows = [
        {
            "Column": item(name),
            "Label": column.label,
            "Role": ROLES[column.shown_role],
            "Why": column.reason,
            "Share of distance": 100 * shares.get(name, float("nan")),
            "Transform": TRANSFORMS.get(preparation.transforms.get(name, shared if _is_measured(column) else "")),
            "Weight": preparation.column_weights.get(name, 1.0) if column.role == "fit" else float("nan"),
            "Treat as": TREATMENTS.get(column.encoding, "Number") if column.role == "fit" else None,
            "Missing codes": "; ".join(code_text(code, name in dates) for code in column.codes),
        }
        for name, column in plan.items()
    ]
    return pd.DataFrame(rows)


def _is_measured(column: ColumnPlan) -> bool:
    return (column.role, column.kind, column.encoding) == ("fit", "number", "number")


def edited_options(
    edits: dict[int, dict[str, Any]], plan: dict[str, ColumnPlan], preparation: Preparation
) -> dict[str, Any]:
    """The settings after the editor's `edits`: cells by row number and heading. An emptied cell is automatic."""
    names = list(plan)
    options: dict[str, Any] = {option: dict(getattr(preparation, option)) for option in BY_COLUMN}
    for row, cells in edits.items():
        name = names[int(row)]
        for heading, cell in cells.items():
            option, value = _option(heading, cell)
            if option == "roles" and value in ("label", "weight"):  # there is one of each, so the role moves
                options[option] = {other: role for other, role in options[option].items() if role != value}
            options[option].pop(name, None)
            if value is not None:
                options[option][name] = value
    return options


def _code(text: str) -> float:
    """A date is kept as days since 1970."""
    try:
        return float((date.fromisoformat(text) - date(1970, 1, 1)).days if text.count("-") == 2 else text)
    except ValueError:
        raise InputError(
            f"Missing-value codes are numbers, such as -1; 999, or dates, such as 9999-12-31, and '{text}' is not.",
            code="bad-code",
            option="missing_codes",
        ) from None


def _option(heading: str, cell: Any) -> tuple[str, Any]:
    if heading == "Label":
        return "labels", (cell or "").strip() or None
    if heading == "Weight":
        return "column_weights", None if cell == 1 else cell
    if heading == "Missing codes":
        return "missing_codes", tuple(map(_code, (cell or "").replace(";", " ").replace(", ", " ").split()))
    option, words = {
        "Role": ("roles", ROLES),
        "Transform": ("transforms", TRANSFORMS),
        "Treat as": ("treat_as", TREATMENTS),
    }[heading]
    return option, next((value for value, word in words.items() if word == cell), None)
