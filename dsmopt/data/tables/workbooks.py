"""Writing Excel workbooks, in which users' text stays text."""

import posixpath
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from lxml import etree
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell, WriteOnlyCell
from openpyxl.utils import coordinate_to_tuple, get_column_letter, range_boundaries

Value = str | float | None
MOST_ROWS, MOST_CHARACTERS = 1_048_576, 32_767

_PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True)


def write_workbook(path: Path, rows: Iterable[Sequence[Value]]) -> None:
    book = Workbook(write_only=True)
    tab = book.create_sheet()

    def as_text(text: str) -> Cell:
        cell = WriteOnlyCell(tab, _printable(text))
        cell.data_type = "s"  # or `=1+1` would be a formula
        return cell

    for row in rows:
        tab.append([as_text(value) if value and isinstance(value, str) else value for value in row])
    book.save(path)


def copy_with_cells(original: Path, path: Path, tab: str, column: int, added: Mapping[int, Sequence[Value]]) -> None:
    """Copy a workbook, with values added to these rows of one tab. Rows and columns are numbered from 1.

    The values start at `column`, or after the last one that holds anything, even a formula that shows nothing.
    Only that tab's XML changes. openpyxl would drop the stored values of formulas, and shapes and some charts.
    """
    with zipfile.ZipFile(original) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        changed = _member_of_tab(old, tab)
        for name in old.namelist():
            new.writestr(name, _with_cells(old.read(name), column, added) if name == changed else old.read(name))


def _member_of_tab(book: zipfile.ZipFile, tab: str) -> str:
    (link,) = etree.fromstring(book.read("xl/workbook.xml"), _PARSER).xpath(
        "*/*[local-name()='sheet' and @name=$tab]/@*[local-name()='id']", tab=tab
    )
    links = etree.fromstring(book.read("xl/_rels/workbook.xml.rels"), _PARSER)
    (target,) = links.xpath("*[@Id=$link]/@Target", link=str(link))
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _with_cells(xml: bytes, column: int, added: Mapping[int, Sequence[Value]]) -> bytes:
    root, number = etree.fromstring(xml, _PARSER), 0
    last_column = column = max([column, *(used + 1 for used in _used_columns(root))])
    for row in root.iterfind("{*}sheetData/{*}row"):
        number = int(row.get("r", number + 1))
        row.attrib.pop("spans", None)  # an optional hint, which would now be wrong
        for place, value in enumerate(added.get(number, ()), column):
            if value is not None and value != "":
                _fill(_cell_at(row, number, place), value)
                last_column = max(last_column, place)
    if (dimension := root.find("{*}dimension")) is not None:
        dimension.set("ref", f"A1:{get_column_letter(last_column)}{number}")
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)


def _used_columns(root: etree._Element) -> Iterator[int]:
    """Yield the column of each value and formula, and the last one of each merged range and array of formulas."""
    for row in root.iterfind("{*}sheetData/{*}row"):
        yield from (place for place, cell in _cells(row) if cell.find("{*}f") is not None or "".join(cell.itertext()))
    for spanning in root.iter("{*}mergeCell", "{*}f"):
        if cells := spanning.get("ref"):
            yield range_boundaries(cells)[2] or 0


def _cells(row: etree._Element) -> Iterator[tuple[int, etree._Element]]:
    place = 0
    for cell in row.findall("{*}c"):
        place = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else place + 1
        yield place, cell


def _cell_at(row: etree._Element, number: int, column: int) -> etree._Element:
    """A new cell in its place in the row. It replaces an empty one, whose format it keeps."""
    cell = row.makeelement(etree.QName(etree.QName(row).namespace, "c"), r=f"{get_column_letter(column)}{number}")
    before = 0
    for place, other in _cells(row):
        before += place < column
        if place == column:
            cell.set("s", other.get("s", "0"))
            row.remove(other)
    row.insert(before, cell)
    return cell


def _fill(cell: etree._Element, value: str | float) -> None:
    def child(parent: etree._Element, name: str) -> etree._Element:
        return etree.SubElement(parent, etree.QName(etree.QName(cell).namespace, name))

    if not isinstance(value, str):
        child(cell, "v").text = repr(value)
        return
    cell.set("t", "inlineStr")
    child(child(cell, "is"), "t").text = _printable(value)
    if (left := cell.getprevious()) is not None and left.get("s"):  # a title looks like the other titles
        cell.set("s", left.get("s"))


def _printable(text: str) -> str:
    return ILLEGAL_CHARACTERS_RE.sub(" ", text)
