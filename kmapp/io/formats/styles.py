"""The signs that an .xlsx sheet shows its numbers with. The workbook reader gives only the stored values."""

import re
import zipfile
from collections import defaultdict

from lxml import etree

from kmapp.lexicon.cells import CURRENCIES

_LOOKED_AT_BYTES = 2**18  # of the sheet
_BUILT_IN = {"9": "%", "10": "%"}  # the built-in money formats follow the reader's own locale, so name no currency
_SIGN = re.compile(r'\[\$([^-\]]+)|(?<!\[)(?<!_)([$€£¥₹])|(?<!["\\])(%)')
_NUMBER_CELL = re.compile(
    rb'<(?:\w+:)?c (?![^>]*\bt="(?!n"))[^>]*?\br="([A-Z]+)(\d+)"(?:[^>]*?\bs="(\d+)")?[^>]*(?<!/)>'
)


def column_signs(archive: zipfile.ZipFile, sheet: str) -> dict[int, tuple[str, int]]:
    """By column: the currency sign or % that most of its first numbers have, and the first such row. Both from 0."""
    if not {"xl/styles.xml", "xl/workbook.xml"} <= set(archive.namelist()):
        return {}

    def elements(part: str, path: str) -> list[etree._Element]:
        return etree.fromstring(archive.read(f"xl/{part}"), etree.XMLParser(resolve_entities=False)).findall(path)

    formats = {one.get("numFmtId"): one.get("formatCode") for one in elements("styles.xml", "{*}numFmts/*")}
    signs = _BUILT_IN | {key: max(found.groups("")) for key, code in formats.items() if (found := _SIGN.search(code))}
    styles = [signs.get(one.get("numFmtId"), "") for one in elements("styles.xml", "{*}cellXfs/*")]
    if not any(styles):
        return {}
    [entry] = (one for one in elements("workbook.xml", "{*}sheets/*") if one.get("name") == sheet)
    links = elements("_rels/workbook.xml.rels", "*")
    [target] = (one.get("Target") for one in links if one.get("Id") in entry.values())
    shown: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    with archive.open(target[1:] if target.startswith("/") else f"xl/{target}") as part:
        for letters, row, style in _NUMBER_CELL.findall(part.read(_LOOKED_AT_BYTES)):
            shown[column_number(letters) - 1][styles[int(style or 0)]].append(int(row) - 1)
    usual = {j: max(rows.items(), key=lambda item: len(item[1])) for j, rows in shown.items()}
    return {j: (sign, rows[0]) for j, (sign, rows) in usual.items() if sign in ("%", *CURRENCIES)}


def column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**place for place, code in enumerate(reversed(letters)))
