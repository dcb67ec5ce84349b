import re

import pandas as pd
from playwright.sync_api import expect

import kmapp


def test_a_model_saved_by_one_person_scores_and_restores_for_another(tab, new_tab, tmp_path):
    frame = kmapp.load_sample("customers").frame
    frame.to_csv(tmp_path / "old.csv", index=False)
    frame[frame["Age"] < 35].to_csv(tmp_path / "new.csv", index=False)
    tab.visit().upload(tmp_path / "old.csv").go("Clusters").fill("Segments, k", 3)
    tab.go("Profiles").click("Rename or add a note").fill("Name", "Regulars").page.keyboard.press("Escape")
    tab.go("Score").page.get_by_role("tab", name="Save the model").click()
    saved = tab.settle().download("Save the model")

    other = new_tab().visit("score")
    other.page.locator("input[type=file]").set_input_files(saved)
    other.page.locator(".st-key-rows_file input[type=file]").set_input_files(tmp_path / "new.csv")
    expect(other.page.get_by_text("shares have drifted")).to_be_visible()
    other.settle().screenshot("score")
    scored = pd.read_csv(other.click("Download the table").download(re.compile("^CSV$")))
    expected = kmapp.analyze(frame, k=3).labelled()["segment"][frame["Age"] < 35]
    assert scored["segment"].fillna(0).tolist() == expected.fillna(0).tolist()

    other.page.keyboard.press("Escape")
    other.go("Data").upload(tmp_path / "old.csv").go("Score").click("Restore it on the open table").go("Profiles")
    expect(other.page.locator(".segment-card")).to_have_count(3)
    expect(other.page.locator(".segment-card").first).to_contain_text("Regulars")
