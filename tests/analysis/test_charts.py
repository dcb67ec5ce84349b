import json

import numpy as np
import plotly.graph_objects as go
import pytest
from click.testing import CliRunner

import kmapp
from kmapp.analysis.charts import CHARTS
from kmapp.cli import main

HOSTILE = '<img src=x onerror="alert(1)">'


@pytest.fixture(scope="module")
def frame():
    return kmapp.load_sample("customers").frame.head(300)


def test_every_chart_is_a_figure_or_says_why_not(frame):
    result = kmapp.analyze(frame, k=3, max_k=4, roles={"Churned": "outcome"})
    mixture = result.with_options(method="gmm", k=None)
    of_method = {"bic": mixture, "chances": mixture, "dendrogram": result.with_options(method="agglomerative")}
    of_method["k_distances"] = result.with_options(method="dbscan")
    options = {
        "classes": {"column": "Churned"},
        "drift": {"rows": frame.tail(99)},
        "movement": {"later": frame.tail(99)},
    }
    options |= {name: {"seeds": 2} for name in ("race", "starts")}
    options |= {name: {"other": mixture} for name in ("other_map", "other_table")}
    for name in CHARTS.keys() - {"kind"}:
        drawn = of_method.get(name, result).chart(name, **options.get(name, {}))
        assert isinstance(drawn, go.Figure) and drawn.data and f'"{name}"' in kmapp.Analysis.chart.__doc__
    assert list(result.chart("outcome").data[0].x) == pytest.approx(result.description.outcomes[0].values[:-1])
    new_shares = np.bincount(result.segments[-99:], minlength=3) / 99
    assert list(result.chart("drift", rows=frame.tail(99)).data[0].x) == pytest.approx(new_shares)
    refused = {"kind": "for texts", "pie": "no chart called", "dendrogram": "agglomerative", "drift": "takes 'rows'"}
    for name, reason in refused.items():
        with pytest.raises(kmapp.InputError, match=reason):
            result.chart(name)


def test_a_notebook_shows_cards_and_a_map_with_users_text_escaped(frame):
    renamed = frame.rename(columns={"Yearly spend": f"Spend {HOSTILE}", "Churned": HOSTILE})
    result = kmapp.analyze(renamed, k=3, max_k=4, roles={HOSTILE: "outcome"})
    shown = result.with_edits(1, name=HOSTILE, note=HOSTILE, action=HOSTILE)._repr_html_()
    assert shown.count('class="segment-card"') == shown.count("<circle") == 3
    assert "<img" not in shown and 'onerror="' not in shown and "&lt;img" in shown


def test_the_command_names_segments(frame, tmp_path):
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    command = ["cluster", str(path), "-k", "2", "--max-k", "3", "--json", "--report", str(tmp_path / "deck.html")]
    edits = ["--name", "2=A=B", "--action", "2=Ring them", "--headline", "sizes=Mind the gap", "--value-column", "Age"]
    assert json.loads(CliRunner().invoke(main, command + edits).stdout)["segments"][1]["name"] == "A=B"
    deck = (tmp_path / "deck.html").read_text(encoding="utf-8")
    assert "A=B: Ring them" in deck and "Mind the gap" in deck and "Share of age" in deck
    assert "segment's number" in CliRunner().invoke(main, [*command, "--name", "Regulars"]).stderr
