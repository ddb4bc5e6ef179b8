"""Lists of words or features."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from dsmopt.data.tables import cells as tables
from dsmopt.data.tables.files import existing_file, open_text

LabelsLike = str | os.PathLike[str] | Iterable[str] | None


def read_labels(labels: LabelsLike) -> list[str] | None:
    """Labels from a collection, or from a file with one on each line, perhaps before its frequency, or all on one."""
    if labels is None:
        return None
    if isinstance(labels, Mapping):  # scikit-learn's vocabulary_: each word's position
        return sorted(map(str, labels), key=labels.__getitem__)
    if not isinstance(labels, str | os.PathLike):
        return [label.decode(errors="replace") if isinstance(label, bytes) else str(label) for label in labels]
    with open_text(existing_file(Path(labels))) as stream:
        lines = [line.strip(" \t") or line for line in stream.read().rstrip("\n").split("\n")]
    if len(lines) == 1 and len(row := tables.split_line(lines[0], tables.find_separator(lines))) > 2:
        return row
    cut = [line.rsplit(maxsplit=1) for line in lines]
    if all(len(cells) == 2 and cells[1].isdigit() for cells in cut if cells):
        return [cells[0] if cells else line for cells, line in zip(cut, lines, strict=True)]
    return lines
