import pytest
from PIL import Image
from playwright.sync_api import expect

from kmapp.samples import SAMPLES


@pytest.mark.parametrize(
    "kind, offer, name",
    [
        ("transactions", "Roll up to one row per customer", "Lapsed one-time buyers"),
        ("text", "Cluster by topic", "Battery and charger"),
        ("geo", "Cluster by location", "Around 17.7°S 179.6°E"),
        ("series", "Cluster by shape", "Two peaks"),
        ("image", None, "Dark green"),
    ],
)
def test_from_upload_to_report(tab, tmp_path, kind, offer, name):
    made, path = SAMPLES[kind].make(), tmp_path / f"mine.{'csv' if offer else 'png'}"
    path.write_bytes(made[: 60 if kind == "series" else None].to_csv(index=False).encode() if offer else made)
    tab.visit().upload(path)
    if offer:
        tab.click(offer)
    else:
        tab.fill("Colours", 6)
        image = Image.open(tab.download("Download the image"))
        assert image.size == (720, 480) and len(image.getcolors()) == 6
    expect(tab.page.get_by_test_id("stMain")).to_contain_text(name)
    tab.go("Present").click("Download")
    assert name in tab.download("Web page").read_text(encoding="utf-8")
