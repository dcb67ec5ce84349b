"""Files that kmapp does not read, by how they start, so that a refusal can name what it saw."""

import re
from typing import NoReturn

from kmapp.errors import InputError
from kmapp.settings import Reading

FORMATS = {
    "a PDF document": rb"%PDF-",
    "an RTF document": rb"\{\\rtf",
    "an R data file": rb"RD[AXB][23]\n|X\n\0\0\0",
    "a MATLAB file": rb"MATLAB \d\.\d MAT",
    "a NumPy array": rb"\x93NUMPY",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "an HDF5 or NetCDF file": rb"\x89HDF\r\n|CDF[\x01\x02\x05]",
    "an Arrow or Feather file": rb"ARROW1\0|FEA1\0",
    "an Avro file": rb"Obj\x01",
    "an SQLite database": rb"SQLite format 3\0",
    "a DuckDB database": rb"[\0-\xff]{8}DUCK[\0-\xff]\0",
    "an Access database": rb"\0\x01\0\0Standard ",
    "a 7-Zip archive": rb"7z\xbc\xaf",
    "a RAR archive": rb"Rar!\x1a",
    "a Zstandard archive": rb"\x28\xb5\x2f\xfd",
    "a tar archive": rb"[\0-\xff]{257}ustar(\0| {2}\0)",
}
# Those that are zip files, by the start of the name of a part.
ZIPPED = {"a Word document": "word/", "a PowerPoint deck": "ppt/", "a Numbers or Pages document": "Index/Document.iwa"}


def read(data: bytes, reading: Reading) -> NoReturn:
    refuse(next(name for name, signature in FORMATS.items() if re.match(signature, data)))


def refuse(what: str) -> NoReturn:
    told = f"The file is {what}, which kmapp does not read. Save its table as CSV, Excel or Parquet."
    raise InputError(told, code="format")
