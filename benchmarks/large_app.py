"""The app at its limits: every page on a million rows, and a class of thirty at once."""

import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from browser import KMAPP, peak_memory, tabs, until_quiet, waited
from playwright.sync_api import expect
from timing import customers, duration, print_table

from kmapp.samples import SAMPLES

PAGES = ["Prepare", "Choose k", "Clusters", "Profiles", "Compare", "Steps", "Initializers", "Present", "Score", "Data"]


def million(folder, rows=1_000_000, columns=20):
    file, matrix = Path(folder) / "large.csv", rows * columns * 8
    pd.DataFrame(customers(rows, columns, 6, 0.9).round(4)).add_prefix("measure_").to_csv(file, index=False)
    with tabs(KMAPP, folder) as (new_tab, server):
        new_tab().visit()
        until_quiet(server)
        idle = server.memory_info().rss
    with tabs([*KMAPP, file], folder) as (new_tab, server), peak_memory(server) as peak:
        until_quiet(server)
        tab = new_tab().visit()
        lines = [["The first page", duration(waited(tab)), "", f"{(peak[0] - idle) / matrix:.1f}x"]]
        for page in PAGES:
            first, slowest = waited(tab.go(page)), (0.0, "")
            for other in tab.page.get_by_role("tab").all()[1:]:
                other.click()
                slowest = max(slowest, (waited(tab), other.inner_text()))
            tabs_told = f"{duration(slowest[0])} ({slowest[1]})" if slowest[1] else ""
            lines.append([page, duration(first), tabs_told, f"{(peak[0] - idle) / matrix:.1f}x"])
        again = max(waited(tab.go(page)) for page in PAGES)
        lines.append(["Slowest page on a second visit", duration(again), "", f"{(peak[0] - idle) / matrix:.1f}x"])
        tab.go("Clusters").fill("Segments, k", 9)
        lines.append(["Changing k", duration(waited(tab)), "", f"{(peak[0] - idle) / matrix:.1f}x"])
        tab.go("Prepare").choose("Scaling", "Robust")
        lines.append(
            [
                "Segments after changing the scaling",
                duration(waited(tab.go("Clusters"))),
                "",
                f"{(peak[0] - idle) / matrix:.1f}x",
            ]
        )
    header = ["Page", "First visit", "Slowest tab", "Peak memory so far, in matrices above the idle server"]
    print_table(f"The app on {rows:,} × {columns}", header, lines)


def classroom(folder, pupils=30):
    """Every tab acts before any is waited for. Each has its own sample and k, and every fifth asks for UMAP."""
    samples = {key: SAMPLES[key].title for key in ("iris", "wine", "gapminder", "customers")}
    plans = [(list(samples)[at % 4], 2 + at % 7, at % 5 == 0) for at in range(pupils)]
    with tabs(KMAPP, folder) as (new_tab, server), peak_memory(server) as peak:
        room = [new_tab().visit("clusters") for _ in plans]
        began, patient = time.perf_counter(), {"timeout": 600_000}
        for tab, (sample, _, _) in zip(room, plans, strict=True):
            tab.page.set_default_timeout(600_000)
            tab.page.locator(f".st-key-sample-{sample} button").dispatch_event("click")
        for tab, (_, k, umap) in zip(room, plans, strict=True):
            field = tab.page.get_by_label("Segments, k", exact=True)
            field.fill(str(k))
            field.press("Enter")
            if umap:
                tab.page.get_by_text("UMAP", exact=True).click()
        for tab, (sample, k, umap) in zip(room, plans, strict=True):
            expect(tab.page.get_by_text("Trustworthiness is" if umap else "This map shows")).to_be_visible(**patient)
            expect(tab.page.locator(".js-plotly-plot").first.locator(".legend .traces")).to_have_count(k, **patient)
            expect(tab.page.locator(".open-table")).to_contain_text(samples[sample], **patient)
            expect(tab.page.get_by_test_id("stAlert")).to_have_count(0)
            tab.check()
        line = [
            pupils,
            sum(umap for *_, umap in plans),
            duration(time.perf_counter() - began),
            f"{peak[0] / 1e9:.1f} GB",
        ]
    print_table(
        "A class at once", ["Tabs, all right", "With UMAP", "Until the last map", "Server's peak memory"], [line]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (million, classroom):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(scratch)
