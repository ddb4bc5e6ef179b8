"""Printing a finished search's result, and models side by side."""

import shutil
import textwrap
from collections.abc import Sequence

from dsmopt.cli.output import print_table
from dsmopt.model.parameters import OFF
from dsmopt.report import wording
from dsmopt.report.sources import SourcesAnswer, judged_rows
from dsmopt.report.summary import Answer, Duel
from dsmopt.runs.result import Result
from dsmopt.scoring.names import LETTERS
from dsmopt.scoring.score_row import ScoreRow

_WIDEST = 100
_UNBROKEN = "\N{NO-BREAK SPACE}"


def print_result(result: Result) -> None:
    """One screen. The report has the other rivals, the other metrics and the signatures."""
    if result.sources:
        _print_sources(SourcesAnswer(result.sources))
    answer = Answer(result)
    _print_wrapped(f"{answer.headline}.")
    _print_wrapped(*answer.scores)
    if len(answer.duels) > 1:
        _print_duels(answer.duels)
    _print_wrapped(*answer.notes)
    print()
    _print_wrapped("What the winner does:", *answer.description)
    active = {name: setting for name, setting in result.best.items() if setting != OFF[name] or name == "VecSim"}
    settings = ", ".join(f"{name}={setting}".replace(" ", _UNBROKEN) for name, setting in active.items())
    _print_wrapped(
        f"Its settings: {settings}; the others are off." if active != result.best else f"Its settings: {settings}."
    )
    _print_wrapped(answer.development, wording.ties(result))


def _print_sources(answer: SourcesAnswer) -> None:
    _print_wrapped(f"{answer.headline}.", answer.method)
    for test in answer.tests:
        rows = judged_rows(test)
        print(f"\n{test.name}: all know {rows[0].scored:,} of {rows[0].items:,} {test.unit}")
        header = ["Source", "Knows", f"{LETTERS[rows[0].metric]} [95% interval]", "Lead of the first", "p (Holm)"]
        cells = [
            [row.model, f"{row.covered:,}", wording.interval(row), wording.lead(row), wording.p_value(row.p_holm)]
            for row in rows
        ]
        print_table(header, cells)
    print()


def _print_duels(duels: Sequence[Duel]) -> None:
    rows = [
        [
            duel.test.name,
            f"{min(duel.winner.covered, duel.winner.scored):,}/{duel.winner.items:,}",
            f"{LETTERS[duel.test.metric]} {wording.interval(duel.winner)}",
            f"{duel.rival.score:z.3f}",
            duel.standing.value,
        ]
        for duel in duels
    ]
    print_table(["Test set", "Known", "Winner", duels[0].rival.model, "The winner is"], rows)


def _print_wrapped(*sentences: str) -> None:
    width = min(shutil.get_terminal_size((_WIDEST, 24)).columns, _WIDEST)
    for line in textwrap.wrap(" ".join(sentences), width, break_long_words=False, break_on_hyphens=False):
        print(line.replace(_UNBROKEN, " "))


def print_side_by_side(rows: Sequence[ScoreRow]) -> None:
    """One metric on one benchmark; the first row is the model that the others were tested against."""
    header = ["Model", f"{LETTERS[rows[0].metric]} [95% interval]", "Lead of the first", "p (Holm)"]
    cells = [[row.model, wording.interval(row), wording.lead(row), wording.p_value(row.p_holm)] for row in rows]
    if any(row.p_williams is not None for row in rows):
        header.append("p (Williams)")
        cells = [[*line, wording.p_value(row.p_williams)] for line, row in zip(cells, rows, strict=True)]
    print_table(header, cells)
