import pandas as pd
from playwright.sync_api import expect
from sklearn.datasets import make_blobs

from kmapp.methods import METHODS


def test_every_method_is_drawn_and_the_last_reaches_the_report(tab, tmp_path):
    X = make_blobs([90, 50, 30], centers=[[0, 0], [20, 0], [0, 20]], random_state=0)[0]
    pd.DataFrame(X, columns=["width", "height"]).to_csv(tmp_path / "parts.csv", index=False)
    tab.visit().upload(tmp_path / "parts.csv").go("Clusters")
    for method in list(METHODS.values())[1:]:
        tab.page.get_by_role("combobox", name="Method").fill(method.title)
        tab.page.get_by_role("option", name=method.title, exact=True).click()
        expect(tab.settle().page.locator(".annotation")).to_have_count(3)
    page = tab.go("Present").click("Download").download("Web page")
    assert "in 3 segments" in (text := page.read_text(encoding="utf-8")) and method.title in text
