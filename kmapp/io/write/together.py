"""Files that belong together appear together: all of them whole, or none, with the earlier ones left as they were."""

import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from kmapp.errors import InputError

Content = bytes | Callable[[BinaryIO], None]  # a large file writes itself, and so is never held in memory


def write_together(files: Mapping[Path, Content]) -> None:
    with drafted(files):
        pass


@contextmanager
def drafted(files: Mapping[Path, Content]) -> Iterator[None]:
    """The files are written under hidden names on entry, and take their own if the block ends without an error."""
    with ExitStack() as cleaning:
        drafts = {}
        for path, content in files.items():
            with _refusing(path):
                drafts[path] = _hidden_beside(path.resolve(), cleaning)
                _write_draft(drafts[path], path.resolve(), content)
        yield
        _rename(drafts, cleaning)


def _hidden_beside(target: Path, cleaning: ExitStack) -> Path:
    hidden = target.parent / f".kmapp-{secrets.token_hex(6)}.tmp"
    cleaning.callback(_discard, hidden)
    return hidden


def _discard(hidden: Path) -> None:
    with suppress(OSError):  # it has been renamed, or could never be made
        hidden.unlink()


def _write_draft(draft: Path, target: Path, content: Content) -> None:
    """It has the permissions of the file that it will replace."""
    if target.exists() and not target.is_file():
        raise OSError(0, "It is not a regular file")
    draft.touch(target.stat().st_mode & 0o777 if target.exists() else 0o666, exist_ok=False)
    with draft.open("wb") as file:
        if isinstance(content, bytes):
            file.write(content)
        else:
            content(file)


def _rename(drafts: dict[Path, Path], cleaning: ExitStack) -> None:
    """A rename can fail too, as on a file that Excel has open. So each earlier file is kept until the last is done."""
    with ExitStack() as undoing:
        for number, (path, draft) in enumerate(drafts.items(), 1):
            target = path.resolve()
            with _refusing(path):
                if not target.exists():
                    undoing.callback(target.unlink, missing_ok=True)
                elif number < len(drafts):
                    undoing.callback(target.replace(_hidden_beside(target, cleaning)).replace, target)
                draft.replace(target)
        undoing.pop_all()


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = (
            "Close it if it is open" if isinstance(error, PermissionError) else "Check the folder and its free room"
        )
        told = f"'{path}' cannot be written: {error.strerror}. {remedy}, or choose another place."
        raise InputError(told, code="cannot-write") from None
