"""Reading the built-in benchmarks, a few of whose files are damaged or rearranged at their source."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from unicodedata import normalize

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.data.benchmarks.builtin import BENCHMARKS
from dsmopt.data.benchmarks.categories import members_of_lists
from dsmopt.data.benchmarks.downloads import BUNDLED, locate
from dsmopt.data.benchmarks.items import read_benchmark
from dsmopt.data.tables.headers import headed_by
from dsmopt.data.tables.reading import read_sheet
from dsmopt.data.tables.sheet import Sheet, as_columns
from dsmopt.errors import DsmoptWarning


def read_builtin(name: str, seed: int) -> Benchmark:
    builtin = BENCHMARKS[name]
    paths = locate(name, builtin.file)
    if builtin.file.endswith("/"):
        return Benchmark.from_categories(name, members_of_lists(paths), seed=seed)
    sheet = read_sheet(paths[0])
    if name.startswith("multi-simlex-"):
        return _multi_simlex(headed_by(sheet, 0), name, builtin.columns)
    with warnings.catch_warnings(action="ignore", category=DsmoptWarning):  # these very bytes were looked at
        benchmark = read_benchmark(sheet, name, as_columns(builtin.columns or None), kind=builtin.kind, seed=seed)
    if spellings := _lost_spellings(benchmark):
        items = tuple(tuple(spellings.get(word, word) for word in item) for item in benchmark.items)
        return replace(benchmark, items=items)
    return benchmark


def _lost_spellings(benchmark: Benchmark) -> dict[str, str]:
    if benchmark.name == "simlex-999-es":  # its UTF-8 was read as Windows-1250 and saved again
        return {word: word.encode("cp1250").decode() for word in benchmark.words}
    if benchmark.name == "wordsim-353-es":
        accented = re.sub("#.*", "", (BUNDLED / "spanish-accents.txt").read_text(encoding="utf-8")).split()
        return {normalize("NFD", word).encode("ascii", "ignore").decode(): word for word in accented}
    return {}


def _multi_simlex(sheet: Sheet, name: str, language: str) -> Benchmark:
    """Concepticon's copy has a row for each concept, with its places in the pairs, and its word and score in each."""
    titles = "SIMLEX_IDS", language, f"{language}_IN_SOURCE", f"{language}_SCORE"
    words, ratings = {}, {}
    for places, translations, joined, scores in zip(*(sheet.column(sheet.position(at)) for at in titles), strict=True):
        entries = _entries(joined, len(places.split()), translations)
        for place, entry, score in zip(places.split(), entries, scores.split(), strict=True):
            pair, side = map(int, place.split(":"))
            words[pair, side], ratings[pair] = entry, float(score)
    pairs = sorted(ratings)
    return Benchmark(
        name, tuple((words[pair, 1], words[pair, 2]) for pair in pairs), tuple(ratings[pair] for pair in pairs)
    )


def _entries(joined: str, count: int, translations: str) -> list[str]:
    """The `count` entries that spaces join. Some hold spaces themselves, as the list of translations shows."""
    joined = joined or translations.strip("[]")  # Estonian for zero, `null`, was taken for an empty cell
    tokens = joined.split()
    if count in (1, len(tokens)):
        return [joined] if count == 1 else tokens
    commonest, _, others = translations.partition(" (")
    (entries,) = _readings(joined, count, {translations, commonest, *map(str.strip, others[:-1].split("/"))})
    return entries


def _readings(text: str, count: int, known: set[str]) -> Iterator[list[str]]:
    if count == 1 and text in known:
        yield [text]
    for first in known if count > 1 else ():
        if text.startswith(f"{first} "):
            yield from ([first, *rest] for rest in _readings(text[len(first) + 1 :], count - 1, known))
