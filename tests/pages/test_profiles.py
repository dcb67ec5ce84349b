import numpy as np
import pandas as pd
import pytest

from kmapp.ui.text import plain

TABS = [
    *({"tabs:profiles": "Side by side", "side_by_side": way} for way in ("Heatmap", "Lines", "Table", "Best columns")),
    *({"tabs:profiles": tab} for tab in ("Cards", "Distributions", "Rules and drivers")),
]


@pytest.mark.parametrize("view", TABS, ids=lambda view: [*view.values()][-1])
def test_a_column_has_one_name_on_every_tab(open_page, view):
    values = np.random.default_rng(0).normal(50, 2, (90, 2)) + 30 * (np.arange(90) % 3)[:, None]
    app = open_page("profiles", pd.DataFrame(values, columns=["AmtWines", "NumWebVisits"]), k=3)
    app.workspace.view.update(view)
    app.run()
    shown = [chart.proto.spec for chart in app.get("plotly_chart")] + [one.proto.body for one in app.get("html")]
    shown += [table.value.to_csv() for table in (*app.dataframe, *app.table)]
    text = " ".join(shown)
    assert "Wines amount" in text or "Number of web visits" in text
    assert "AmtWines" not in text and "NumWebVisits" not in text


@pytest.mark.parametrize("view", TABS, ids=lambda view: [*view.values()][-1])
def test_every_tab_takes_weights_and_a_date_that_stands_for_never(open_page, shoppers, view):
    ends = ["9999-12-31" if at < 150 else f"2024-0{1 + at % 9}-1{at % 7}" for at in range(300)]
    options = {"roles": {"w": "weight", "Ends": "describe"}, "missing_codes": {"Ends": ()}}
    app = open_page("profiles", shoppers.assign(Ends=ends, w=np.repeat([1, 2, 3], [150, 100, 50])), k=3, **options)
    app.workspace.view.update(view, distribution="Ends")
    app.run()
    assert any(plain("n = 300, effective n = 250") in caption.value for caption in app.caption)
