"""What `import kmapp` offers, to programs and to editors."""

import ast
import subprocess
import sys
from pathlib import Path

import kmapp


def test_editors_see_each_name_where_it_is_loaded_from():
    tree = ast.parse(Path(kmapp.__file__).read_text(encoding="utf-8"))
    [guarded] = [node for node in tree.body if isinstance(node, ast.If)]
    seen = {alias.asname: line.module for line in guarded.body for alias in line.names}
    modules = dict.fromkeys(kmapp._MODULES, "kmapp")
    assert seen == modules | {name: f"kmapp.{home}" for name, home in kmapp._HOMES.items()}


def test_importing_loads_nothing_yet_modules_are_at_hand():
    program = "import sys, kmapp; assert 'numpy' not in sys.modules; kmapp.data.retype, kmapp.reports.build_report"
    subprocess.run([sys.executable, "-c", program], check=True)
