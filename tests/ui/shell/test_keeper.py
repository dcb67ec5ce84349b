"""Kept work, with a dictionary in the browser's place. tests/browser/test_kept_work.py has the real one."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import kmapp
from kmapp.io import read_table
from kmapp.ui.shell.workspace import Workspace


class Tab(Workspace):
    def __init__(self, storage):
        super().__init__()
        self.storage = storage

    def show(self):
        """What a run of a page does."""
        if self.awaits_browser:
            self.exchange()
        self.keep()
        self.exchange()
        _ = self.analysis.names
        self.release_earlier_table()
        return self

    def exchange(self):
        request = self.request_to_browser()
        write = request["write"] or {}
        records = {key: text for key, text in self.storage.items() if key != write.get("key")}
        self.storage |= {write["key"]: write["text"]} if write else {}
        for key in request["remove"]:
            self.storage.pop(key, None)
        self.hear_browser({"draft": request["draft"], "records": records})

    def upload(self, table, name="shoppers.csv"):
        data = table.to_csv(index=False).encode() if isinstance(table, pd.DataFrame) else table
        self.open(read_table(data, name=name), data)
        return self.show()

    def work(self, name="Lapsed"):
        self.change(k=3, scale="robust", roles={"tier": "ignore"})
        self.edit(segment=3, name=name, note="Call\nthem")
        self.edit(deck={"title": "Spring review"})
        return self.show()

    @property
    def news(self):
        return self.keeper.news.text if self.keeper.news else ""


def assert_back(tab, name="Lapsed"):
    analysis = tab.analysis
    assert (analysis.names[2], analysis.description.cards[2].note) == (name, "Call\nthem")
    assert set(analysis.table.frame["tier"][analysis.segments == 2]) == {"silver"}
    assert (analysis.settings.preparation.scale, analysis.edits.deck) == ("robust", {"title": "Spring review"})


@pytest.fixture
def tab(shoppers):
    return Tab({}).upload(shoppers).work()


def strangers(shoppers):
    return shoppers.assign(spend=shoppers["spend"] + 0.37, name=shoppers["name"] + "b")


VERSIONS = {
    "the same": lambda frame: frame,
    "corrected": lambda frame: frame.assign(spend=frame["spend"].mask(frame.index == 7, 123)),
    "sorted": lambda frame: frame.sort_values("visits")[frame.columns[::-1]],
    "longer": lambda frame: pd.concat([strangers(frame), frame]),
}


@pytest.mark.parametrize("version", VERSIONS)
def test_work_comes_back_in_a_new_workspace(tab, shoppers, version):
    later = Tab(tab.storage).upload(VERSIONS[version](shoppers), "renamed.csv")
    assert_back(later)
    assert "back from this browser: 1 name, 1 note, 3 settings and 1 deck option." in later.news
    assert len(tab.storage) == 1 and not later.can_undo


def test_work_outlasts_two_other_tables_and_a_correction_even_without_storage(tab, shoppers):
    for other in (shoppers[["spend"]], shoppers[["visits"]]):
        tab.upload(other, "other.csv").change(k=2)
        tab.show().storage.clear()
    assert_back(tab.upload(VERSIONS["corrected"](shoppers)))


def test_a_strangers_table_with_the_same_name_and_columns_is_only_offered_the_work(tab, shoppers):
    later = Tab(tab.storage).upload(strangers(shoppers))
    assert not later.holds_work
    later.take_up(later.keeper.news.offer)
    assert_back(later.show())
    assert len(tab.storage) == 2
    assert not Tab(tab.storage).upload(shoppers.add_prefix("x")).news


@pytest.mark.parametrize("method", ["kmeans", "kmedoids"])
def test_no_cell_is_kept_even_of_a_segment_of_one_row(shoppers, method):
    odd = pd.DataFrame({"name": ["Zebulon"], "spend": [98765.43], "visits": [4321.87], "tier": ["platinum"]})
    tab = Tab({}).upload(frame := pd.concat([shoppers, odd], ignore_index=True))
    tab.change(k=2, method=method, outliers="keep", transform="none", view="plain", find_codes=False)
    tab.edit(segment=1, name="Most")
    tab.edit(segment=2, name="One")
    assert tab.show().analysis.fit.clustering.sizes[1] == 1
    [text] = tab.storage.values()
    cells = [*frame["name"], *frame["tier"], *(f"{spend:.2f}" for spend in frame["spend"]), "4321.87"]
    assert not [cell for cell in cells if cell in text.replace(str(json.loads(text)["saved"]), "")]
    assert Tab(tab.storage).upload(frame[::-1]).analysis.names == ("Most", "One")


def test_names_outlast_an_override_that_changes_the_rows_and_the_override_is_kept(tab, shoppers):
    tab.change(footer_rows=5)
    assert_back(tab.show())
    later = Tab(tab.storage).upload(shoppers)
    assert_back(later)
    assert len(later.analysis.table.frame) == 295
    mended = Tab(tab.storage).upload(shoppers[:295])
    assert len(mended.analysis.table.frame) == 295 and mended.analysis.names[2] == "Lapsed"


def test_opening_the_file_again_does_not_go_back_to_before_an_override(tab, shoppers):
    tab.change(footer_rows=5)
    assert_back(tab.work("Gone").upload(shoppers), "Gone")


def test_an_override_that_changes_the_columns_says_what_it_reset(tab):
    tab.change(header_row=0)
    assert "'roles'" in tab.news and "'k'" in tab.news and tab.analysis.edits.remarks[0].name == "Lapsed"
    tab.show().undo()
    assert_back(tab)


def test_the_work_on_every_sheet_is_kept(shoppers):
    with pd.ExcelWriter(buffer := io.BytesIO()) as writer:
        shoppers.to_excel(writer, sheet_name="All", index=False)
        shoppers[["spend"]][:200].to_excel(writer, sheet_name="Spend", index=False)
    tab = Tab({}).upload(buffer.getvalue()).work()
    tab.change(sheet="Spend")
    tab.edit(segment=1, name="Thrifty")
    later = Tab(tab.show().storage).upload(buffer.getvalue())
    assert later.analysis.names[0] == "Thrifty"
    later.change(sheet=None)
    assert_back(later)


def test_the_work_inside_a_segment_is_kept_with_the_whole_tables(tab, shoppers):
    tab.look_inside(1)
    tab.change(k=2)
    tab.edit(segment=1, name="Inner")
    later = Tab(tab.show().storage).upload(VERSIONS["corrected"](shoppers))
    assert_back(later)
    assert "the work inside 1 segment" in later.news
    later.look_inside(2)
    assert not later.show().analysis.edits.remarks
    later.look_outside()
    later.look_inside(1)
    assert later.analysis.k == 2 and "Inner" in later.analysis.names


def test_a_roll_up_by_hand_outlasts_a_stray_file(shoppers):
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, 400), "D")
    lines = pd.DataFrame({"a": rng.integers(1, 60, 400), "b": days, "c": rng.gamma(2, 30, 400).round(2)})
    tab = Tab({}).upload(lines, "lines.csv")
    tab.change(kind="transactions", customer_column="a", date_column="b", amount_column="c")
    customers = tab.show().analysis.table.frame
    assert tab.upload(shoppers).undo_label == "Back to lines.csv"
    assert Tab(tab.storage).upload(lines).analysis.table.frame.equals(customers)


def test_starting_afresh_keeps_the_work_and_forgetting_removes_it(tab, shoppers):
    later = Tab(tab.storage).upload(shoppers)
    later.start_afresh()
    assert not later.show().holds_work and len(tab.storage) == 1
    later.take_up(later.other_work[0])
    assert_back(later.show())
    later.start_afresh(forget=True)
    assert not later.show().other_work and not tab.storage
    later.undo()
    assert_back(Tab(later.show().storage).upload(shoppers))


def test_two_tabs_leave_two_records_and_are_told(tab, shoppers):
    second = Tab(tab.storage).upload(shoppers).work("Gone")
    tab.work("Dormant")
    assert "Another tab" in tab.news and len(tab.storage) == 2
    later = Tab(tab.storage).upload(shoppers)
    assert_back(later, "Dormant")
    later.take_up(later.other_work[0])
    assert_back(later, "Gone")
    assert "Another tab" in second.show().news


def test_a_name_that_lost_its_segment_is_kept_until_it_is_given_or_discarded(tab, shoppers):
    tab.change(k=1)
    later = Tab(tab.show().storage).upload(shoppers)
    [lost] = later.analysis.description.lost
    later.change(k=3)
    assert_back(later)
    later.undo()
    later.give_remark(lost, 0)
    assert later.analysis.names == ("Lapsed",) and not later.analysis.description.lost
    later.undo()
    later.give_remark(lost, None)
    assert not later.analysis.edits.remarks


def test_a_restored_model_is_confirmed_and_brings_the_decks_title(tab, shoppers, tmp_path):
    later = Tab({}).upload(shoppers)
    later.restore(kmapp.load_model(tab.analysis.model.to_json().encode()))
    assert_back(later.show())
    assert "is restored" in later.news and "1 deck option" in later.news
    assert "fitted anew" in Tab(later.storage).upload(shoppers).news
    later.analysis.report(tmp_path / "deck.html")
    assert "Spring review" in (tmp_path / "deck.html").read_text(encoding="utf-8")


def altered(tab, change):
    [(key, text)] = tab.storage.items()
    change(record := json.loads(text))
    return Tab({key: json.dumps(record)})


def test_an_invalid_option_is_named_and_costs_nothing_else(tab, shoppers):
    def change(record):
        record["present"]["options"] |= {"seed": -1, "self": 1, "rules": [7], "transforms": {"absent": "none"}}
        record["present"]["options"]["derive"] = {"Half": '"spend / 2'}
        record["present"]["edits"]["deck"]["leave_out"] = 3

    later = altered(tab, change).upload(shoppers)
    assert_back(later)
    assert all(f"'{name}'" in later.news for name in ("seed", "self", "rules", "transforms", "derive", "leave_out"))


@pytest.mark.parametrize(
    "change",
    [
        lambda record: record.pop("present"),
        lambda record: record["present"]["edits"]["remarks"][0].update(members="rows"),
        lambda record: record["present"]["edits"]["remarks"][0].update(note="x" * 2_000_000),
        lambda record: record["opened"]["rows"].update(minhash="00"),
    ],
)
def test_a_damaged_record_is_told_of_and_left_alone(tab, shoppers, change):
    later = altered(tab, change).upload(shoppers)
    assert "damaged" in later.news and not later.holds_work and len(later.storage) == 1
