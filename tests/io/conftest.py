import pytest

from kmapp.io import read_table


@pytest.fixture
def read():
    """Read text as if it were a file."""
    return lambda text, **options: read_table(text.encode(), **options)


@pytest.fixture
def values():
    """A table or frame as {column: values}, with None for a gap."""

    def values(table):
        frame = getattr(table, "frame", table)
        return frame.astype(object).where(frame.notna(), None).to_dict("list")

    return values
