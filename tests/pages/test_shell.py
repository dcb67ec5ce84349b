import pytest

from kmapp.ui.shell.store import STORE
from kmapp.ui.teaching import player


def test_a_page_without_a_table_offers_the_samples(open_page):
    app = open_page("steps", None)
    app.button(key="sample:wine").click().run()
    assert len(app.workspace.analysis.table.frame) == 178
    assert app.number_input(key="setting:k").value == app.workspace.analysis.k


@pytest.mark.parametrize(("button", "k"), [("undo", 4), ("reset", None)])
def test_a_refusal_has_a_way_back(open_page, button, k):
    app = open_page("steps", k=4)
    app.number_input(key="setting:k").set_value(900).run()
    assert "900" in app.error[0].value
    app.button(key=button).click().run()
    assert not app.error and app.workspace.analysis.settings.fitting.k == k


def test_a_fault_is_logged_and_not_shown(open_page, monkeypatch, caplog):
    app = open_page("steps", k=3)
    monkeypatch.setattr(player, "animation", lambda *_: {}["inner detail"])
    with pytest.raises(AssertionError, match="captured log"):
        app.run()
    assert "inner detail" in caplog.text and "inner detail" not in app.error[0].value
    assert app.workspace.has_table


def test_someone_whose_workspace_expired_is_told(open_page, monkeypatch):
    app = open_page("steps", k=3)
    with monkeypatch.context() as patch:
        patch.setattr(STORE, "idle_seconds", -1)
        STORE.trim()
    assert "expired" in app.run().info[0].value
    assert not app.button(key="sample:iris").click().run().info


@pytest.mark.parametrize("name", ["data", "playground", "score", "clusters"])
def test_having_no_table_is_no_error(open_page, name):
    assert not open_page(name, None).error
