"""Two corpora from one table of texts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from dsmopt.data.corpora.formats.fields import text_fields
from dsmopt.data.corpora.in_memory import Texts
from dsmopt.data.tables.files import existing_file
from dsmopt.data.tables.headers import headed_by
from dsmopt.data.tables.reading import object_sheet, read_sheet
from dsmopt.errors import DsmoptError, listed, warn


def labelled_texts(table: Any, by: str, field: str | None, encoding: str | None) -> Iterable[tuple[str, str]]:
    """Return each row's value in the column `by`, and its text."""
    is_frame = hasattr(table, "columns")
    sheet = object_sheet(table) if is_frame else read_sheet(existing_file(table), encoding=encoding or "utf-8")
    if sheet.header is None and sheet.body:
        sheet = headed_by(sheet, sheet.body[0])
    if not sheet.body:
        raise sheet.fail("there are no rows of text.")
    samples = {title: sheet.sampled(column) for column, title in enumerate(sheet.titles)}
    columns = list(map(sheet.position, text_fields(samples, field, sheet.origin, "table")))
    texts = ["\n".join(sheet.cell(row, column) for column in columns) for row in sheet.body]
    return zip(sheet.column(sheet.position(by)), texts, strict=True)


def two_groups(rows: Iterable[tuple[str, str]], by: str, groups: Sequence[object] | None) -> dict[str, Texts]:
    """Return the texts of these two labels, or else of the only two, in the order of their first rows."""
    texts = defaultdict(list)
    for label, text in rows:
        texts[label].append(text)
    if unlabelled := texts.pop("", None):
        warn(f"Left out {len(unlabelled):,} rows that have no {by}.")
    chosen = list(dict.fromkeys(map(str, groups or texts)))
    if len(chosen) != 2 or not texts.keys() >= set(chosen):
        remedy = "Name two of them with --groups." if len(texts) > 1 else "A comparison takes two."
        raise DsmoptError(f"The column {by} has the values: {listed(list(texts), 12)}. {remedy}")
    return {label: Texts(texts[label]) for label in chosen}
