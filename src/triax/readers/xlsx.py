"""What the workbook library does not tell of an xlsx file: its extent, and its percentages."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from triax.readers import limits

_FILLED_CELL = re.compile(
    rb'<(?:\w+:)?c (?=(?:[^>]{0,80}?\bs="(\d+)")?)'
    rb'[^>]{0,60}?\br="([A-Z]{1,3})(\d{1,7})"[^>]{0,80}(?<!/)>'
)
_BUILT_IN_PERCENT = {"9", "10"}


def percent_cells(path: Path) -> dict[str, set[tuple[int, int]]]:
    """By sheet, the rows and columns (from 0) shown with %. A 2% that was typed is stored as 0.02.

    Checks the limits on the way: the library holds a sheet as a full rectangle, so one stray cell
    could exhaust memory.
    """
    found: dict[str, set[tuple[int, int]]] = {}
    with zipfile.ZipFile(path) as package:
        limits.check_unpacked(path, sum(member.file_size for member in package.infolist()))
        styles = _percent_styles(package)
        for sheet, member in _sheets(package):
            found[sheet], rows, letters = set(), 0, set()
            for cell in _FILLED_CELL.finditer(package.read(member)):
                style, column, row = cell.groups()
                rows = max(rows, int(row))
                letters.add(column)
                if style in styles:
                    found[sheet].add((int(row) - 1, _number(column) - 1))
            limits.check_cells(path, rows, max(map(_number, letters), default=0))
    return found


def _elements(package: zipfile.ZipFile, member: str, path: str) -> list[ElementTree.Element]:
    if member not in package.namelist():
        return []
    return ElementTree.fromstring(package.read(member)).findall(path)


def _sheets(package: zipfile.ZipFile) -> Iterator[tuple[str, str]]:
    links = _elements(package, "xl/_rels/workbook.xml.rels", "{*}Relationship")
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for sheet in _elements(package, "xl/workbook.xml", "{*}sheets/{*}sheet"):
        link = next((value for name, value in sheet.items() if name.endswith("}id")), None)
        member = "xl/" + targets.get(link, "").lstrip("/").removeprefix("xl/")
        if member in package.namelist():
            yield sheet.get("name", ""), member


def _percent_styles(package: zipfile.ZipFile) -> set[bytes]:
    own = _elements(package, "xl/styles.xml", "{*}numFmts/{*}numFmt")
    formats = _BUILT_IN_PERCENT | {
        each.get("numFmtId") for each in own if re.search("[0#]%", each.get("formatCode", ""))
    }
    styles = _elements(package, "xl/styles.xml", "{*}cellXfs/{*}xf")
    return {b"%d" % at for at, style in enumerate(styles) if style.get("numFmtId") in formats}


def _number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
