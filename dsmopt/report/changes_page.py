"""The page of `changes`: the surest changes, each with a map and sentences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.preprocessing import minmax_scale

from dsmopt.report.neighbour_map import pushed_apart, scaled_points
from dsmopt.report.rendering import environment
from dsmopt.report.section import Section
from dsmopt.scoring.comparison import FALSE_DISCOVERY_RATE, FEWEST_BLOCKS, Comparison, Evidence
from dsmopt.scoring.shuffles import SHUFFLES

_SHOWN, _SHOWN_IF_NONE_IS_SURE = 30, 5
_ROOM = np.array([340, 230])  # pixels: a phone shows the map at about its own size
_LETTER_WIDTH, _LINE_HEIGHT, _LONGEST_LABEL = 7.4, 19, 22


class _Label(NamedTuple):
    text: str
    sides: str  # those that have it as a neighbour: a, b or ab
    x: float
    y: float


def verdict(comparison: Comparison, names: Sequence[str]) -> str:
    """Return the result in a sentence or two, for the page and the terminal."""
    tested, found = len(comparison.table), comparison.found
    between = f"in {names[0]} and in {names[1]}"
    if not found:
        return f"None of the {tested:,} words tested is surely used differently {between}."
    return (
        f"{found:,} of the {tested:,} words tested {'is' if found == 1 else 'are'} used differently {between}, "
        f"at a false discovery rate of {FALSE_DISCOVERY_RATE:.0%}."
    )


def changes_page(comparison: Comparison, names: Sequence[str]) -> str:
    """Return the page as one file of HTML."""
    table, found, jinja = comparison.table, comparison.found, environment()
    rows = list(table.head(min(found, _SHOWN) or _SHOWN_IF_NONE_IS_SURE).itertuples())
    evidence = [comparison.evidence(row) for row in range(len(rows))]
    values = {
        "verdict": verdict(comparison, names),
        "found": found,
        "tested": len(table),
        "names": names,
        "sides": comparison.sides,
        "tokens": [int(side.frequencies.sum()) for side in comparison.sides],
        "words": [(row, each, _labels(str(row.word), each)) for row, each in zip(rows, evidence, strict=True)],
        "room": _ROOM,
        "method": {"shuffles": SHUFFLES, "blocks": FEWEST_BLOCKS, "frequency": comparison.min_frequency},
    }
    body = jinja.get_template("changes.html").render(values)
    sections = [(Section("changes", "Changes", {}), body)]
    return jinja.get_template("report.html").render(name=" against ".join(names), sections=sections)


def _labels(word: str, evidence: Evidence) -> list[_Label]:
    """Return the word on either side, and then its neighbours, with the first side to the left."""
    first, second = evidence.neighbours
    neighbours = list(dict.fromkeys([*first, *second]))
    sides = ["a", "b", *("a" * (each in first) + "b" * (each in second) for each in neighbours)]
    texts = [text if len(text) <= _LONGEST_LABEL else f"{text[:_LONGEST_LABEL]}…" for text in [word, word, *neighbours]]
    texts[:2] = f"A: {texts[0]}", f"B: {texts[1]}"
    points = scaled_points(-pdist(evidence.vectors))
    x, y = points[1] - points[0] + 1e-9
    places = minmax_scale(points @ [[x, -y], [y, x]])
    sizes = np.array([[_LETTER_WIDTH * (len(text) + 1), _LINE_HEIGHT] for text in texts])
    sizes[:2] *= 1.2  # they are bold
    centres = pushed_apart(places, sizes, _ROOM).round().tolist()
    return [_Label(text, side, *centre) for text, side, centre in zip(texts, sides, centres, strict=True)]
