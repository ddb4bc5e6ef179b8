"""Printing a search's account, and models side by side."""

import shutil
import textwrap
from collections.abc import Sequence
from itertools import groupby

from dsmopt.cli.output import print_table
from dsmopt.model.parameters import OFF
from dsmopt.runs.account import wording
from dsmopt.runs.account.account import Account
from dsmopt.runs.account.duels import Duel
from dsmopt.scoring.names import LETTERS
from dsmopt.scoring.score_row import ScoreRow

_WIDEST = 100
_UNBROKEN = "\N{NO-BREAK SPACE}"


def print_account(account: Account) -> None:
    """The report adds the other rivals, the other metrics and the signatures."""
    width = min(shutil.get_terminal_size((_WIDEST, 24)).columns, _WIDEST)
    for part in account.parts:
        if part.duels:
            _print_duels(part.duels)
        else:
            if part.title:
                print()
            print(textwrap.fill(part.titled, width, break_long_words=False, break_on_hyphens=False))
    active = [f"{name}={each}" for name, each in account.settings.items() if each != OFF[name] or name == "VecSim"]
    rest = "; the others are off" if len(active) < len(account.settings) else ""
    listed = ", ".join(setting.replace(" ", _UNBROKEN) for setting in active)
    print(textwrap.fill(f"Its settings: {listed}{rest}.", width, break_on_hyphens=False).replace(_UNBROKEN, " "))


def _print_duels(duels: Sequence[Duel]) -> None:
    rows = [
        [
            duel.test.name,
            f"{min(duel.first.covered, duel.first.scored):,}/{duel.first.items:,}",
            f"{LETTERS[duel.metric]} {wording.interval(duel.first)}",
            f"{duel.rival.score:z.3f}",
            duel.standing_in_words,
        ]
        for duel in duels
    ]
    print_table(["Unseen set", "Known", "Winner [95% interval]", duels[0].name, "The winner is"], rows)


def print_scores(rows: Sequence[ScoreRow]) -> None:
    """Print a table for each benchmark and metric."""
    for name, own in groupby(rows, lambda row: row.benchmark):
        metrics = [list(group) for _, group in groupby(own, lambda row: row.metric)]
        first, covered = metrics[0][0], " / ".join(dict.fromkeys(f"{row.covered:,}" for row in metrics[0]))
        common = f"; compared on the {first.scored:,} that every model knows" if first.scored < first.items else ""
        print(f"{name}: {covered} of {first.items:,} items covered{common}\n")
        for group in metrics:
            _print_side_by_side(group)
            if common:
                scores = ", ".join(f"{row.whole_score:z.3f}" for row in group)
                print(f"{LETTERS[group[0].metric]} on all items, with similarity 0 for an unknown word: {scores}")
            print()


def _print_side_by_side(rows: Sequence[ScoreRow]) -> None:
    """One metric on one benchmark; the first row is the model that the others were tested against."""
    header = ["Model", f"{LETTERS[rows[0].metric]} [95% interval]", "Lead of the first", "p (Holm)"]
    cells = [[row.model, wording.interval(row), wording.lead(row), wording.p_value(row.p_holm)] for row in rows]
    if any(row.p_williams is not None for row in rows):
        header.append("p (Williams)")
        cells = [[*line, wording.p_value(row.p_williams)] for line, row in zip(cells, rows, strict=True)]
    print_table(header, cells)
