"""What people do after a first result, and the files they bring. Each function yields a feature and its seconds."""

import gzip
import re
import zipfile
from functools import partial

import numpy as np
import pandas as pd
import pyreadstat
from browser import waited
from features import command, timed
from pptx import Presentation

import kmapp

VIEWS = ("mix", "columns", "categories", "learned")
MOST_CELLS_AS_MARKUP = 500_000


def prepared(file, folder):
    """Writes the table with an ID and an outcome, a later period of it and a template; gives options that suit it."""
    frame, rng = pd.read_csv(file).copy(), np.random.default_rng(0)
    name, value = frame.columns[1], frame.iloc[0, 1]
    frame = frame.assign(id=np.char.add("C", np.arange(len(frame)).astype(str)), spend=rng.gamma(2, 50, len(frame)))
    frame["Signed"] = np.where(rng.random(len(frame)) < 0.3, "yes", "no")
    frame.to_csv(folder / "before.csv", index=False)
    frame.assign(id=np.roll(frame["id"], 1))[len(frame) // 10 :].to_csv(folder / "after.csv", index=False)
    Presentation().save(folder / "house.pptx")
    return f"{name} != '{value}'" if isinstance(value, str) else f"{name} > -0.5", "spend / 12"


def in_python(file, folder):
    where, formula = prepared(file, folder)
    analysis = kmapp.analyze(folder / "before.csv", k=5, roles={"id": "label"})
    analysis.summary()

    def changed(**options):
        return lambda: analysis.with_options(**options).summary()

    yield timed("alternatives", lambda: [other.names for other in analysis.alternatives])
    for view in VIEWS:
        yield timed(f"view {view}", changed(view=view))
    yield timed("latent classes, summarised", changed(method="latent"))
    yield timed("merge", lambda: analysis.merge(1, 2).summary())
    yield timed("split", lambda: analysis.split(1, into=3).summary())
    yield timed("within", lambda: analysis.within(1).summary())
    yield timed("where", changed(where=where))
    yield timed("derive", changed(derive={"Monthly": formula}))
    yield timed("size limits", changed(min_size=0.19, max_size=0.21))
    yield timed("crosstab", analysis.crosstab)
    yield timed("typing tool", lambda: analysis.typing_tool().save(folder / "tool.xlsx"))
    with_outcome = analysis.with_options(roles={"id": "label", "Signed": "outcome"})
    yield timed("deck with an outcome", with_outcome.report, folder / "deck.pptx")
    yield timed("deck on a template", with_outcome.report, folder / "deck.pptx", folder / "house.pptx")
    yield timed("moves", lambda: analysis.model.moves(folder / "before.csv", folder / "after.csv").table)
    for dialect in (None, "postgres", "bigquery"):
        yield timed(f"SQL, {dialect or 'portable'}", partial(analysis.model.sql, "timed", dialect=dialect))
    yield timed("export .sav", lambda: kmapp.write_table(analysis.labelled(), folder / "t.sav"))
    yield from _formats(file, folder)


def _formats(file, folder):
    frame = pd.read_csv(file)

    def zipped(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(file, file.name)

    writers = {
        "sav": partial(pyreadstat.write_sav, frame),
        "dta": partial(frame.to_stata, write_index=False),
        "json": partial(frame.to_json, orient="records"),
        "jsonl": partial(frame.to_json, orient="records", lines=True),
        "csv.gz": lambda path: path.write_bytes(gzip.compress(file.read_bytes(), 1)),
        "zip": zipped,
    }
    if frame.size <= MOST_CELLS_AS_MARKUP:
        writers["html"] = partial(frame.to_html, index=False)
    for ending, write in writers.items():
        write(path := folder / f"saved.{ending}")
        yield timed(f"read .{ending}", kmapp.read_table, path)


def on_command_line(file, folder):
    where, formula = prepared(file, folder)
    before, model, deck = folder / "before.csv", folder / "followed.json", f"--report={folder}/deck.pptx"
    cluster = partial(command, "cluster", before, "--k=5", "--role=id=label")
    yield timed("cluster with k", cluster, "--model", model)
    yield timed("view learned", cluster, "--view=learned")
    yield timed("merge and split", cluster, "--step=merge 1 2", "--step=split 1 into 3")
    yield timed("within", cluster, "--within=1")
    yield timed("where and derive", cluster, "--where", where, f"--derive=Monthly={formula}")
    yield timed("size limits", cluster, "--min-size=0.19", "--max-size=0.21")
    yield timed("crosstab and typing tool", cluster, f"--crosstab={folder}/t.csv", f"--typing-tool={folder}/tool.xlsx")
    yield timed("outcome and template", cluster, "--role=Signed=outcome", deck, f"--template={folder}/house.pptx")
    yield timed("moves with a deck", command, "moves", model, before, folder / "after.csv", deck)


def in_browser(tab, file, folder):
    """Alternatives, the crosstab, the typing tool and SQL are tabs, so `features.in_browser` visits them."""
    where, formula = prepared(file, folder)
    page = tab.visit().upload(folder / "before.csv").go("Score").page
    page.get_by_role("tab", name="Movement").click()
    tab.settle().page.locator("[data-testid=stMain] input[type=file]").last.set_input_files(folder / "after.csv")
    page.get_by_role("button", name=re.compile("Download")).first.wait_for(timeout=600_000)
    yield "moves", waited(tab)
    tab.go("Profiles")
    for action, confirm in (("Split", True), ("Merge", True), ("Look inside", False)):
        tab.settle().page.get_by_test_id("stMenuButton").first.get_by_role("button").click()
        page.get_by_role("menuitem", name=action).click()
        yield action.lower(), waited(tab)
        if confirm:
            page.get_by_role("dialog").get_by_test_id("stBaseButton-primary").click()
            yield f"{action.lower()}: confirm", waited(tab)
    tab.go("Prepare").click("Filter rows")
    yield "where", waited(tab.fill("Only rows where", where))
    page.keyboard.press("Escape")
    tab.click("Derive columns")
    yield "derive", waited(tab.fill("Formula", formula))
    page.keyboard.press("Escape")
    tab.go("Clusters").click("Sizes").page.get_by_text("Equal sizes").click()
    yield "size limits", waited(tab)
