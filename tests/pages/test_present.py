import json

import pandas as pd

import kmapp
from kmapp.analysis.explaining import examples_of
from kmapp.reports import build_report
from kmapp.ui.editors.slides import arrangement
from kmapp.ui.views import deck


def slides(app):
    (component,) = [one for one in app.get("bidi_component") if one.proto.component_name == "deck"]
    return json.loads(component.proto.json)["slides"]


def test_choices_change_the_slides_and_outlast_a_page_switch(open_page):
    app = open_page("present", "gapminder", k=3)
    typical = app.workspace.analysis.prepared.row_names(examples_of(app.workspace.analysis.fit)[0][0][:1])[0]
    assert "142 countries in 3 segments" in slides(app) and typical not in slides(app) and "APPENDIX" in slides(app)
    app.text_input(key="deck:title").set_value("World review").run()
    app.toggle(key="deck:show_rows").set_value(True).run()
    app.pills(key="deck:leave_out").set_value(["appendix"]).run()
    app.switch_page("pages/data.py").run().switch_page("pages/present.py").run()
    assert "World review" in slides(app) and typical in slides(app) and "APPENDIX" not in slides(app)


def test_past_the_row_limit_csv_is_offered(open_page, monkeypatch):
    def offered():
        return [button.proto.label for button in open_page("present", "iris", k=3).get("download_button")]

    assert offered() == ["PowerPoint", "Web page", "Excel workbook"]
    monkeypatch.setattr(deck, "MAX_ROWS", 149)
    assert offered()[-1] == "Every row, as CSV"


def test_the_editor_of_slides_stores_only_what_was_changed():
    report = build_report(kmapp.analyze(kmapp.load_sample("iris"), k=2))
    slides = list(report.unarranged)
    lines = pd.DataFrame({"Place": range(2, 2 + len(slides)), "Show": True, "Headline": [one.title for one in slides]})
    assert arrangement(lines, slides, report) == {"order": (), "hide": [], "headlines": {}}
    lines.loc[3, "Place"], lines.loc[1, "Show"] = 2, False
    lines.loc[0, "Headline"], lines.loc[2, "Headline"] = "Mine", None
    chosen = arrangement(lines, slides, report)
    assert chosen["order"][:2] == [slides[3].key, slides[0].key]
    assert (chosen["hide"], chosen["headlines"]) == ([slides[1].key], {slides[0].title: "Mine"})
