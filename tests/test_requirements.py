"""What the code imports is declared, so that it does not depend on what another library happens to bring."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]


def normalised(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def imported_packages():
    for file in (ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("kmapp/**/*.py")):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.split(".")[0]


def test_every_import_is_a_requirement_or_an_extra():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    listed = re.findall(r"^\w.*", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
    listed += [one for name, group in extras.items() if name != "dev" for one in group]
    declared = {*map(normalised, listed), "distributed"}  # dask[distributed]
    providers = packages_distributions()
    foreign = set(imported_packages()) - sys.stdlib_module_names - {"kmapp"}
    assert [name for name in sorted(foreign) if declared.isdisjoint(map(normalised, providers.get(name, [name])))] == []
