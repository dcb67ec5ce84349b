from pathlib import Path

import pytest

from kmapp.errors import InputError
from kmapp.io.write.together import write_together


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("locked", ["old", "last"])
def test_a_file_that_is_open_elsewhere_leaves_all_as_they_were(tmp_path, monkeypatch, locked):
    write_together({tmp_path / "old": b"1", tmp_path / "last": b"2"})
    replace = Path.replace

    def as_on_windows(source, target):
        if locked in (source.name, target.name):
            raise PermissionError(13, "Permission denied")
        return replace(source, target)

    files = {tmp_path / name: b"3" for name in ("new", "old", "last")}
    with monkeypatch.context() as patched, pytest.raises(InputError, match=f"{locked}' cannot be written"):
        patched.setattr(Path, "replace", as_on_windows)
        write_together(files)
    assert contents(tmp_path) == {"old": b"1", "last": b"2"}
    write_together(files)
    assert contents(tmp_path) == {"new": b"3", "old": b"3", "last": b"3"}
