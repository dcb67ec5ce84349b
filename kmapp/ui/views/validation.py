"""Checking segments against what people already know: a column of classes, or a colleague's judgement."""

import streamlit as st

from kmapp.analysis.explaining import agreement_with
from kmapp.compare.review import (
    AGREED,
    ANSWER,
    MOST_PER_SEGMENT,
    read_review,
    review_sheet,
    review_workbook,
    score_review,
)
from kmapp.errors import InputError
from kmapp.figures.profiles import cross_table
from kmapp.io.write import FORMATS
from kmapp.phrases import count
from kmapp.segments.measures import is_categorical
from kmapp.ui.shell.workspace import Workspace
from kmapp.ui.text import plain
from kmapp.ui.uploads import file_drop
from kmapp.ui.views.downloads import download
from kmapp.ui.widgets import chart, view


def validation_view(workspace: Workspace) -> None:
    _known_classes(workspace)
    _blind_review(workspace)


def _known_classes(workspace: Workspace) -> None:
    analysis, features = workspace.analysis, workspace.analysis.features
    st.subheader("Against a column that you already have", anchor=False)
    columns = [column for column in analysis.fit.profiles.separation if is_categorical(features, column)]
    columns += [column for column, plan in features.plan.items() if plan.kind == "result" and "segment" in column]
    if not (columns := sorted(dict.fromkeys(columns), key=lambda column: column in features.fitted)):
        st.caption("This table has no column of classes to compare with.")
        return
    column = view(workspace, st.selectbox, "known", columns[0], "Known classes", options=columns, width=420)
    try:
        found = agreement_with(analysis.fit, column)
    except InputError as error:
        st.info(plain(str(error)))
        return
    st.markdown(
        f"The segments are **{found.likeness}** the classes in {plain(column)}: "
        f"adjusted Rand index (ARI) {found.ari:.2f}, adjusted mutual information (AMI) {found.ami:.2f}. "
        "For both, 1 is identical and 0 is chance."
    )
    if features.weight_column:
        st.caption("The counts are weighted; the two indexes count every row once.")
    chart(cross_table(found.counts.to_numpy(), analysis.titles, list(found.counts.columns)))


def _blind_review(workspace: Workspace) -> None:
    analysis, features = workspace.analysis, workspace.analysis.features
    st.subheader("Against a colleague's judgement", anchor=False)
    st.caption(
        f"Give a colleague this workbook of shuffled rows and descriptions. They write a segment's number or name "
        f"under {plain(ANSWER)} for each row, and you bring the sheet back here."
    )
    left, right = st.columns(2, gap="large")
    each = view(
        workspace, left.slider, "review_rows", 20, "Rows from each segment", min_value=5, max_value=MOST_PER_SEGMENT
    )
    shown = analysis.prepared.frame[[name for name, plan in features.plan.items() if plan.kind != "result"]]

    def made() -> bytes:
        return review_workbook(review_sheet(shown, analysis.segments, analysis.names, each), analysis.description.cards)

    def keep(name: str, data: bytes) -> None:
        workspace.view["review"] = read_review(data, name)

    with left:
        download("Download the review sheet", made, "review.xlsx", FORMATS["xlsx"], icon=":material/download:")
    with right:
        file_drop("The filled-in sheet", "review_file", keep, type=["xlsx", "csv", "ods", "xls"])
    if (sheet := workspace.view.get("review")) is None:
        return
    try:
        review = score_review(sheet, analysis.table.frame, analysis.segments, analysis.names)
    except InputError as error:
        st.error(plain(str(error)))
        return
    blank = f" {count(review.blank, 'row')} had no answer." if review.blank else ""
    (st.success if review.kappa >= AGREED else st.warning)(review.sentence + blank)
    if review.renumbered:
        st.caption("The segments were renumbered after the sheet was made. Its answers are shown by today's numbers.")
    chart(
        cross_table(review.counts, analysis.titles, [f"Answered {at + 1}" for at in range(analysis.k)]), key="reviewed"
    )
