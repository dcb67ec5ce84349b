"""ARFF, the format of Weka and OpenML."""

import re

import arff
import pandas as pd

from kmapp.errors import InputError
from kmapp.io import limits
from kmapp.io.formats import Content
from kmapp.io.formats.text import as_utf8
from kmapp.io.table import Decisions
from kmapp.settings import Reading

_ATTRIBUTE = re.compile(r"""(?im)^[ \t]*@attribute\s+('[^'\n]*'|"[^"\n]*"|[^\s{]+)[ \t]*(.*)""")


def read(data: bytes, reading: Reading) -> Content:
    limits.check_parsed_bytes(len(data), "ARFF")
    data, encoding = as_utf8(data, reading.encoding)
    text, columns = _ATTRIBUTE.subn(_declared, data.decode())
    limits.check_parsed_shape(text.count("\n") - columns, columns)  # sparse rows are read in full
    try:
        content = arff.loads(text)
    except (arff.ArffException, ValueError, IndexError) as error:
        line = max(getattr(error, "line", 1), 1)
        told = f"Line {line:,} of the ARFF file does not follow its format. Correct it, or save the data as CSV."
        raise InputError(told, code="damaged", line=line) from None
    frame = pd.DataFrame(content["data"], columns=[name for name, _ in content["attributes"]])
    return frame, Decisions("ARFF", encoding)


def _declared(attribute: re.Match[str]) -> str:
    """The library has no dates, takes no range after a number, and cuts the fraction off an `integer`."""
    name, kind = attribute.groups()
    word = re.split(r"\W", kind.lower())[0]
    kind = {"date": "string", "real": "real", "integer": "real", "numeric": "real"}.get(word, kind)
    return f"@attribute {name} {kind}"
