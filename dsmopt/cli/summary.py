"""Printing a finished search's result, and models side by side."""

from collections.abc import Sequence

from dsmopt.cli.output import print_table
from dsmopt.report import wording
from dsmopt.runs.result import Result
from dsmopt.scoring.names import LETTERS
from dsmopt.scoring.score_row import ScoreRow


def print_result(result: Result) -> None:
    print(f"Winner of the {result.search} search of {result.study}, after {result.evaluations:,} trials\n")
    print_table(["Parameter", "Setting"], result.best.items())
    winner, baseline = result.entrants[:2]
    print(
        f"\nDevelopment ({', '.join(result.development)}): {LETTERS[result.metric]} {winner.score:.3f}, "
        f"against {baseline.score:.3f} for {baseline.name}."
    )
    print(wording.ties(result))
    for test in result.tests:
        print(f"\nTest ({test.name}): {wording.all_metrics(test.winner)}".rstrip())
        print(*wording.coverage(test, result.unknown))
        if test.gap is not None:
            print(wording.gap(test, result))
        if test.scores:
            print()
            print_side_by_side(test.headline)
            print(f"\nSignature: {test.winner[0].signature}")
    if not result.tests:
        print("\nThe study has no test set. The development score is the best of many, so it flatters the winner.")


def print_side_by_side(rows: Sequence[ScoreRow]) -> None:
    """One metric on one benchmark; the first row is the model that the others were tested against."""
    header = ["Model", f"{LETTERS[rows[0].metric]} [95% interval]", "Lead of the first", "p (Holm)"]
    cells = [[row.model, wording.interval(row), wording.lead(row), wording.p_value(row.p_holm)] for row in rows]
    if any(row.p_williams is not None for row in rows):
        header.append("p (Williams)")
        cells = [[*line, wording.p_value(row.p_williams)] for line, row in zip(cells, rows, strict=True)]
    print_table(header, cells)
