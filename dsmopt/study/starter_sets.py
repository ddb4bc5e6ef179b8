"""Which benchmarks a first study develops and tests on."""

import tomllib
from collections.abc import Callable, Mapping

from dsmopt.data.benchmarks.benchmark import CATEGORIES, Benchmark
from dsmopt.data.benchmarks.downloads import BUNDLED
from dsmopt.data.benchmarks.loading import load_benchmark
from dsmopt.errors import DsmoptError
from dsmopt.scoring.tasks.related import ENOUGH_WORDS

Roles = dict[str, list[str]]  # phase1, phase2 and test; or split, and perhaps test

DEFAULT_ROLES: dict[str, Roles] = tomllib.loads((BUNDLED / "defaults.toml").read_text(encoding="utf-8"))

_ENOUGH_TO_DEVELOP = 200  # known items
_ENOUGH_TO_TEST = 20
_WITHOUT_RATINGS = (
    "`dsmopt build` makes good vectors with no ratings. To search, list about 400 of your words in categories, "
    "as a table `word,category`, and give that file to `dsmopt init`."
)


def roles_of_own_sets(sets: Mapping[str, Benchmark]) -> tuple[Roles, list[str]]:
    """Return roles and advice. One set is split, and a second is a further test. Of more, two serve the phases."""
    first, *others = sets
    advice = [f"{name} holds {_contents(each)}." for name, each in sets.items() if each.holds_texts]
    if len(others) >= 2:
        return {"phase1": [first], "phase2": others[:1], "test": others[1:]}, advice
    roles = {"split": [first]}
    if sets[first].kind == CATEGORIES and len(sets[first].words) < 3 * ENOUGH_WORDS:  # too few to split
        roles = {"phase1": [first], "phase2": [first]}
        if not others:
            advice.append("No set is left to test the winner. Name a second for that.")
    return roles | ({"test": others} if others else {}), advice


def _contents(benchmark: Benchmark) -> str:
    if benchmark.ratings is not None:
        return f"{len(benchmark):,} rated pairs of texts"
    return f"{len(benchmark):,} texts with {len({label for _, label in benchmark.items}):,} labels"


def roles_of_builtin_sets(language: str, knows: Callable[[str], bool]) -> tuple[Roles, list[str]]:
    """The language's sets, without test sets that are hardly known; and advice, where they will not serve."""
    if language not in DEFAULT_ROLES:
        raise DsmoptError(f"There are no built-in ratings for the language {language!r}. {_WITHOUT_RATINGS}")
    roles, advice = DEFAULT_ROLES[language], []
    try:
        sets = {name: load_benchmark(name) for names in roles.values() for name in names}
    except DsmoptError as error:
        if language != "en":
            return roles, [str(error)]
        roles, sets = {"split": ["men"]}, {"men": load_benchmark("men")}
        advice.append(f"Took the bundled set men instead of the usual ones. {error}")

    known_words = {word for benchmark in sets.values() for word in benchmark.words if knows(word)}
    known = {name: sum(map(known_words.issuperset, benchmark.items)) for name, benchmark in sets.items()}
    development = [name for role, names in roles.items() if role != "test" for name in names]
    if (covered := sum(map(known.__getitem__, development))) < _ENOUGH_TO_DEVELOP:
        advice.append(
            f"Your words cover {covered:,} items of {' and '.join(development)}, too few to choose a model well. "
            + _WITHOUT_RATINGS
        )
    tests = [name for name in roles.get("test", ()) if known[name] >= _ENOUGH_TO_TEST]
    return (roles | {"test": tests} if tests else roles), advice
