"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import kmapp
from kmapp.cli import main
from kmapp.reshape.image import original

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands(block):
    """Those that end by themselves, and need no cluster of the reader's."""
    return [
        line
        for line in block.splitlines()
        if re.match("kmapp (cluster|score|moves|exercises)", line) and "tcp://" not in line
    ]


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    customers = kmapp.load_sample("customers").frame
    for name in ("customers.csv", "new.csv", "sales.csv"):
        customers.to_csv(name, index=False)
    for folder in ("parts", "new-customers"):
        Path(folder).mkdir()
        customers.to_parquet(f"{folder}/0.parquet")
    for kind, name, renamed in (
        ("transactions", "orders.csv", {"(?i)customer.*": "email"}),
        ("text", "reviews.csv", {"(?i)(review|message|text|comment)$": "review"}),
        ("geo", "shops.csv", {"(?i)lat.*": "y", "(?i)lon.*": "x"}),
        ("series", "weekly.csv", {}),
    ):
        frame = kmapp.load_sample(kind).frame
        frame.set_axis(frame.columns.to_series().replace(renamed, regex=True), axis=1).to_csv(name, index=False)
    original(kmapp.load_sample("image")).convert("RGB").save("photo.jpg")


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(kind == "python" or commands(block) for kind, block in examples(page))],
    ids=lambda page: page.name,
)
def test_the_examples_run(files, page):
    script = "\n".join(block for kind, block in examples(page) if kind == "python")
    for line in (line for kind, block in examples(page) if kind == "sh" for line in commands(block)):
        result = CliRunner().invoke(main, shlex.split(line, comments=True)[1:], catch_exceptions=False)
        assert result.exit_code == 0, (line, result.output)
    if script:
        Path("example.py").write_text(f"import kmapp\n{script}", encoding="utf-8")
        finished = subprocess.run([sys.executable, "example.py"], capture_output=True, text=True)
        assert finished.returncode == 0, finished.stderr


def test_links_lead_to_files_and_the_readme_lists_every_page():
    links = {page: re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8")) for page in PAGES}
    assert [link for page in PAGES for link in links[page] if not (page.parent / link).exists()] == []
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(links[PAGES[0]])
