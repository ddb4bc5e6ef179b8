"""Saving tables, in which users' text stays text."""

import hashlib
import io
import re
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
from pydantic_core import to_json

from dsmopt.errors import DsmoptError
from dsmopt.report.latex import to_latex
from dsmopt.runtime.writing import write_text
from dsmopt.scoring.names import LETTERS

# What a spreadsheet would run: these signs at the start of a cell, unless the cell is a plain number.
_FORMULA = re.compile(r"(?![+-]?\d+(\.\d+)?\Z)(\s*[=+\-@＝＋－＠]|[\t\r\n])")
_SEAL = "% Written by dsmopt, which replaces it only while it is unchanged: "


def as_text(cell: Any) -> Any:
    """A cell that a spreadsheet will not take for a formula: where needed, it gets a leading apostrophe."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def write_csv(frame: pd.DataFrame, target: IO[str]) -> None:
    """Write numbers in full, and text so that a spreadsheet shows it and never runs it.

    Each distinct cell is spelt once, which makes this five times as fast as pandas on a study's trials.
    """
    coded = [None if cells.dtype == np.float64 else pd.factorize(cells) for _, cells in frame.items()]
    texts = (cell for each in coded if each for cell in each[1] if isinstance(cell, str))
    quote_all = any(re.search(r"[;\t\r]", text) for text in texts)  # some spreadsheets would start a new cell there
    columns = []
    for (_, cells), each in zip(frame.items(), coded, strict=True):
        if each:
            spelt = [*(_spelt(cell, quote_all) for cell in each[1]), ""]  # a missing cell has the code -1
            columns.append(np.array(spelt, dtype=object)[each[0]].tolist())
        else:
            columns.append(_spelt_numbers(cells.to_numpy()))
    target.write(",".join(_spelt(name, quote_all) for name in frame.columns) + "\n")
    target.writelines((line or '""') + "\n" for line in map(",".join, zip(*columns, strict=True)))


def _spelt(cell: object, quote_all: bool) -> str:
    if not isinstance(cell, str):
        return str(cell)
    text = as_text(cell)
    return '"' + text.replace('"', '""') + '"' if quote_all or re.search('[,"\r\n]', text) else text


def _spelt_numbers(numbers: np.ndarray) -> list[str]:
    """Return the numbers as `repr` spells them. JSON's writer is quicker, and agrees where there is no exponent."""
    spelt = to_json(numbers.tolist()).decode()[1:-1].split(",")[: len(numbers)]
    for at in np.flatnonzero(~((abs(numbers) >= 1e-4) & (abs(numbers) < 1e15))).tolist():
        spelt[at] = "" if np.isnan(numbers[at]) else repr(float(numbers[at]))
    return spelt


def csv_text(frame: pd.DataFrame) -> str:
    write_csv(frame, text := io.StringIO())
    return text.getvalue()


def save_table(frame: pd.DataFrame, path: Path) -> None:
    """LaTeX if the name ends in .tex, else CSV. Only an earlier table of the same kind is replaced."""
    path = path.expanduser()
    is_latex = path.suffix.lower() == ".tex"
    text = to_latex(frame) if is_latex else csv_text(frame)
    if path.is_file() and (old := path.read_text(encoding="utf-8", errors="replace")):
        is_ours = _is_our_latex(old) if is_latex else _is_our_csv(old, frame)
        if not is_ours:
            raise DsmoptError(f"{path} is not such a table, or was edited, so it was left alone. Choose another name.")
    write_text(path, text + _seal(text) if is_latex else text)


def _seal(latex: str) -> str:
    return f"{_SEAL}{hashlib.sha256(latex.encode()).hexdigest()[:16]}\n"


def _is_our_latex(old: str) -> bool:
    table = old.partition(_SEAL)[0]
    return old == table + _seal(table)


def _is_our_csv(old: str, frame: pd.DataFrame) -> bool:
    """CSV has no place for a seal, but only our tables have signatures. A column of the user's own makes it theirs."""
    heads = old.partition("\n")[0].replace('"', "").split(",")
    known = {*frame.columns, *LETTERS}
    return heads[:3] == list(frame.columns[:3]) and "signature" in heads and known.issuperset(heads)
