import importlib
import inspect
import shutil
import subprocess
import sys
from pathlib import Path

from numba.core.dispatcher import Dispatcher

import kmapp
from kmapp.engine.compiled import threads


def test_cached_code_follows_a_change_to_a_file_that_it_was_built_from(tmp_path):
    folder = tmp_path / "compiled"
    folder.mkdir()
    shutil.copy(threads.__file__, folder)
    header = "from compiled.threads import kernel\n"
    (tmp_path / "outer.py").write_text(f"{header}from compiled.lanes import inner\n@kernel\ndef f(): return inner()")

    def run(value):
        (folder / "lanes.py").write_text(f"{header}@kernel\ndef inner(): return {value}")
        script = "from outer import f; print(f(), len(f.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-B", "-c", script], cwd=tmp_path, text=True).split()

    assert [run(1), run(1), run(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]


def test_kernels_call_only_what_the_cache_follows():
    root, calls = Path(kmapp.__file__).parent, set()
    for path in root.rglob("*.py"):
        if "\n@kernel" in path.read_text():
            module = importlib.import_module(".".join(path.relative_to(root.parent).with_suffix("").parts))
            for caller in (one.py_func for one in vars(module).values() if isinstance(one, Dispatcher)):
                used = inspect.getclosurevars(caller).globals.values()
                calls |= {(caller.__module__, one.py_func.__module__) for one in used if isinstance(one, Dispatcher)}
    assert ("kmapp.engine.placement", "kmapp.engine.compiled.tiles") in calls
    assert not [pair for pair in calls if pair[0] != pair[1] and not pair[1].startswith("kmapp.engine.compiled.")]
