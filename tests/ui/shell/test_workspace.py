import io

import pandas as pd
import pytest

from kmapp.errors import Answer, InputError, Notice
from kmapp.io import read_table
from kmapp.ui.shell.store import Store
from kmapp.ui.shell.workspace import Workspace

FIRST, SECOND = b"a,b\n1,2\n3,5\n4,9\n", b"c,d\n1,2\n3,5\n4,8\n"


def opened(content=FIRST, workspace=None):
    workspace = workspace or Workspace()
    workspace.open(read_table(content, name="t.csv"), content)
    return workspace


def options(workspace):
    return workspace.analysis.settings.options()


def test_a_new_table_starts_from_the_defaults():
    workspace = opened()
    workspace.change(columns=["a"], roles={"b": "label"}, init="manual", centers=[{"a": 1}], k=1, scale="robust")
    workspace.view["x"] = "a"
    opened(SECOND, workspace)
    assert options(workspace) == options(opened(SECOND))
    assert not workspace.view


def test_opening_the_same_file_again_loses_nothing():
    workspace = opened()
    workspace.change(columns=["a"])
    assert options(opened(FIRST, workspace))["columns"] == ("a",)


def test_a_reading_option_reads_the_source_again():
    workspace = opened()
    workspace.change(columns=["a"])
    workspace.change(encoding="cp1252")
    assert options(workspace)["columns"] == ("a",)
    workspace.change(header_row=0)
    assert len(workspace.analysis.table.frame) == 4
    assert (options(workspace)["columns"], options(workspace)["encoding"]) == (None, "cp1252")


@pytest.mark.parametrize("bad", [{"k": 0}, {"encoding": "no such encoding"}])
def test_a_refused_change_leaves_everything(bad):
    workspace = opened()
    before = workspace.analysis
    with pytest.raises(InputError):
        workspace.change(**bad)
    assert workspace.analysis is before


def test_undo_goes_back_through_settings_and_to_a_table_that_was_just_replaced():
    workspace = opened()
    workspace.change(k=2)
    workspace.change(k=3)
    workspace.undo()
    opened(SECOND, workspace).undo()
    assert (list(workspace.analysis.table.frame), options(workspace)["k"]) == (["a", "b"], 2)
    workspace = opened(SECOND, opened())
    workspace.release_earlier_table()
    assert not workspace.can_undo


def test_a_table_with_work_on_it_can_be_gone_back_to():
    workspace = opened()
    workspace.change(k=2)
    workspace.edit(segment=1, name="Mine")
    opened(SECOND, workspace).release_earlier_table()
    assert workspace.can_undo and workspace.analysis.names[0] != "Mine"
    assert opened(FIRST, workspace).analysis.names[0] == "Mine"


def test_idle_workspaces_expire():
    now = 0
    store = Store(1e9, 100, lambda: now)
    idle, busy = (opened(FIRST, store.get(token)[0]) for token in ("idle", "busy"))
    now = 60
    assert store.get("busy") == (busy, False)
    now = 120
    store.trim()
    assert busy.has_table and not idle.has_table
    assert store.get("idle")[1]


@pytest.mark.parametrize(("room_for", "kept"), [(3, "abc"), (2.5, "ac"), (0.5, "c")])
def test_the_longest_idle_make_room_but_never_the_one_in_use(room_for, kept):
    store, workspaces = Store(room_for * opened().nbytes(), 100), {}
    for token in "abac":
        workspaces[token] = opened(FIRST, store.get(token)[0])
        store.weigh(token)
    assert "".join(token for token, workspace in workspaces.items() if workspace.has_table) == kept


def test_a_preloaded_table_is_shared_and_charged_to_nobody(tmp_path):
    store = Store(1, 100)
    store.preloaded = read_table(FIRST, name="t.csv"), tmp_path / "t.csv"
    first, second = store.get("a")[0], store.get("b")[0]
    first.change(k=2)
    store.weigh("a")
    store.weigh("b")
    assert first.analysis.table is second.analysis.table
    assert options(second)["k"] is None


def test_each_sheet_keeps_its_own_layout_settings_and_names():
    with pd.ExcelWriter(buffer := io.BytesIO()) as writer:
        for sheet, rows in (("First", 20), ("Second", 12)):
            pd.DataFrame({"x": [i % 2 * 9 + i / 7 for i in range(rows)]}).to_excel(
                writer, sheet_name=sheet, index=False
            )
    workspace = opened(buffer.getvalue())
    workspace.change(footer_rows=3, k=2)
    workspace.edit(segment=1, name="Mine")
    workspace.change(sheet="Second")
    assert len(workspace.analysis.table.frame) == 12 and "Mine" not in workspace.analysis.names
    workspace.change(footer_rows=1)
    workspace.change(sheet="First")
    assert len(workspace.analysis.table.frame) == 17 and workspace.analysis.names[0] == "Mine"
    workspace.change(sheet="Second")
    assert len(workspace.analysis.table.frame) == 11


def test_names_outlast_reading_the_same_rows_again():
    workspace = opened()
    workspace.change(k=2)
    workspace.edit(segment=1, name="Mine")
    workspace.change(encoding="cp1252")
    assert workspace.analysis.names[0] == "Mine"


def test_the_last_result_that_was_seen_is_kept_to_show_who_moved():
    workspace = opened()
    workspace.change(k=2)
    assert workspace.before is None and workspace.analysis.k == 2
    workspace.change(k=1)  # never looked at
    workspace.change(k=3)
    assert workspace.before.k == 2


@pytest.mark.parametrize("chosen", [{}, {"header_row": 0}, {"roles": {"b": "ignore"}}])
def test_any_answer_settles_its_question_and_is_one_step_to_undo(chosen):
    question = Notice("Is it so?", code="doubt", answers=[Answer("This", chosen), Answer("That", {"k": 3})])
    workspace = opened()
    before = workspace.analysis
    workspace.answer(question, question.answers[0])
    workspace.release_earlier_table()
    assert workspace.unanswered([question]) == [] and chosen.items() <= options(workspace).items()
    workspace.undo()
    assert workspace.unanswered([question]) == [question] and workspace.analysis is before


def test_an_answer_about_one_column_keeps_the_others():
    question = Notice("Is it so?", answers=[Answer("Yes", {"roles": {"b": "ignore"}})])
    workspace = opened()
    workspace.change(roles={"a": "fit"})
    workspace.answer(question, question.answers[0])
    assert options(workspace)["roles"] == {"a": "fit", "b": "ignore"}
