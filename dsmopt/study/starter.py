"""A first study file, written for the user's own files."""

import json
import os
import re
import tomllib
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from string import Template

from dsmopt.data.benchmarks import builtin
from dsmopt.data.benchmarks.benchmark import ANALOGIES, QUESTIONS, RATED, Benchmark
from dsmopt.data.benchmarks.loading import load_benchmark
from dsmopt.data.benchmarks.texts import UnclearTextsError
from dsmopt.data.corpora import corpus_language, count
from dsmopt.data.corpora.files import find_files
from dsmopt.data.counts.source import Counts
from dsmopt.data.sources.loading import first_words, is_corpus, is_plainly_a_source, load
from dsmopt.data.sources.outputs import check_not_input
from dsmopt.data.sources.source import Source
from dsmopt.data.sources.text_sources import UnknownTextError
from dsmopt.data.tables.files import existing_file
from dsmopt.data.words.languages import guess_language, language_code
from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.errors import DsmoptError
from dsmopt.study.starter_sets import Roles, roles_of_builtin_sets, roles_of_own_sets
from dsmopt.study.study_file import parse_study
from dsmopt.study.task_corpus import texts_file

Names = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_FIRST_WORDS = 100_000
_LARGE_BYTES = 5_000_000  # a larger corpus knows enough of any set, and no set is larger
_TABLES = {".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson"}
_CORPUS = """
# Counted on first use, and again only when the files or these options change.
[corpus]
files = {files}
preset = "wide"  # counts what every setting of a wide search needs
{windows}# min_frequency = 1
# lemmas = true
"""
_AS_BUILD = """\
window = 1  # as `build` counts: quick and small. Here only the conventional rival uses this window
max_window = 1
"""
_ROLES = {
    "split": "divided at random: two parts to choose the winner, one to test it",
    "phase1": "for choosing the winner",
    "phase2": "for choosing the winner",
    "test": "scored once, at the end",
}


@dataclass(frozen=True)
class NewStudy:
    """A study file that `init` wrote. It serves wherever its path does."""

    path: Path
    understood: dict[str, list[str]]  # the corpus or source, the language, and the sets in each role
    advice: list[str]

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return "\n".join([*(f"{key}: {', '.join(names)}" for key, names in self.understood.items()), *self.advice])


def init(
    files: Names = (),
    ratings: Names = (),
    *,
    output: str | os.PathLike[str] = "study.toml",
    language: str | None = None,
    force: bool = False,
) -> NewStudy:
    """Write a commented study file for your files: a wide, adaptive search among dense models.

    Parameters
    ----------
    files : str, path, or several of them
        Counts, vectors or a corpus (files, folders or patterns), then any counts or vectors to set against it,
        and any benchmarks. A table of labelled or rated texts, given alone, is both corpus and benchmark.
        With no files, the demo counts.
    ratings : str, path, or several of them
        Benchmarks: files, folders of word lists or built-in names. One is split three ways, and a second is a further
        test set. Of three or more, the first two choose the winner. With none, the language's built-in sets serve.
    output : str or path
        The study file to write.
    language : str, optional
        An ISO 639 code such as "en". By default it is told from the words.
    force : bool
        Replace the study file if it exists.

    Returns
    -------
    NewStudy
        The file's `path`, how each input was `understood`, and any `advice`. `run` takes it as it takes the path.
    """
    output = Path(output).expanduser()
    check_not_input(output, [files, ratings])
    if output.exists() and not force:
        raise DsmoptError(f"{output} exists already. Choose another --output, or pass --force to replace it.")
    if output.suffix.lower() != ".toml":
        raise DsmoptError(f"A study file's name ends in .toml, unlike {output}.")
    inputs = _Inputs.of(_as_names(files), _as_names(ratings), output)
    language = language_code(language) if language else inputs.language()
    sets = {builtin.canonical_name(name) or _relative(name, output): load_benchmark(name) for name in inputs.sets}
    if sets:
        roles, advice = roles_of_own_sets(sets)
        if inputs.data[:1] == inputs.sets[:1]:
            advice.append("Its texts are the corpus too, without their labels or ratings.")
    else:
        roles, advice = roles_of_builtin_sets(language, inputs.lookup(language))
    as_build = bool(sets) and all(each.holds_texts for each in sets.values())
    paths = [_relative(name, output) for name in inputs.data] or ["demo"]
    rivals = [_relative(name, output) for name in inputs.rivals]
    data = {"corpus": paths, "source": rivals} if inputs.corpus_files else {"source": paths}
    text = _study_text(
        _study_name(inputs.data, output), language, data.get("corpus", []), data["source"], roles, as_build=as_build
    )
    parse_study(tomllib.loads(text), str(output))
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(text, encoding="utf-8")
    understood = {**{key: names for key, names in data.items() if names}, "language": [language], **roles}
    return NewStudy(output, understood, advice)


@dataclass(frozen=True)
class _Inputs:
    data: list[str]  # the corpus or the sources, as the user named them
    sets: list[str]
    corpus_files: list[Path]
    source: Source | None  # enough of the first source to look words up
    rivals: tuple[str, ...] = ()  # counts or vectors, beside a corpus

    @classmethod
    def of(cls, files: list[str], ratings: list[str], output: Path) -> "_Inputs":
        if not files or (files[0] == "demo" and not Path("demo").exists()):
            return cls([], files[1:] + ratings, [], load("demo"))
        first = Path(files[0])
        rivals = tuple(filter(_is_another_source, files[1:]))
        tests = [name for name in files[1:] if name not in rivals]
        if not ratings and (own_task := _as_own_corpus(first, tests)):
            return cls(files[:1], [files[0], *tests], [texts_file(own_task)], None, rivals)
        is_pattern = not first.exists() and re.search(r"[*?\[]", files[0])
        if is_pattern or first.is_dir() or is_corpus(existing_file(first)):
            return cls._of_corpus(files, ratings, rivals, output)
        try:
            return cls([files[0], *rivals], tests + ratings, [], first_words(first, _FIRST_WORDS))
        except UnknownTextError:
            corpus_language(first)  # says better why such text cannot be counted
            raise

    @classmethod
    def _of_corpus(cls, files: list[str], ratings: list[str], sources: tuple[str, ...], output: Path) -> "_Inputs":
        data = [files[0], *filter(_is_more_corpus, files[1:])]
        others = [name for name in files[1:] if name not in data] + ratings
        own = [output, *(Path(name) for name in others if not builtin.canonical_name(name))]
        rivals = tuple(name for name in sources if name not in data)
        return cls(data, [name for name in others if name not in rivals], find_files(data, exclude=own), None, rivals)

    def language(self) -> str:
        if self.source is None:
            return corpus_language(self.corpus_files)
        if isinstance(self.source, Counts):
            return self.source.told_language()
        return self.source.language or guess_language(self.source.ranked_words(1000))

    def lookup(self, language: str) -> Callable[[str], bool]:
        """Whether the data knows a word. Only a small corpus is counted to find out."""
        if self.source is None and sum(map(_text_bytes, self.corpus_files)) > _LARGE_BYTES:
            return lambda word: True
        try:
            source = self.source or count(self.corpus_files, language=language, window=1)
        except DsmoptError:  # it needs an option in the file that is yet to be written, as `check` will say
            return lambda word: True
        return lambda word: any(vocabulary.row(word) != UNKNOWN for vocabulary in source.vocabularies)


def _text_bytes(file: Path) -> int:
    """Roughly: text packs to about a third."""
    return file.stat().st_size * (3 if file.suffix in (".gz", ".bz2", ".xz", ".zst", ".zip") else 1)


def _is_more_corpus(name: str) -> bool:
    """A table that is no benchmark is a mistake, not a corpus. Short lines of text can pass for any benchmark."""
    path = Path(name)
    if builtin.canonical_name(name) or (path.is_file() and not is_corpus(path)):
        return False
    if (benchmark := _as_benchmark(path)) is None:
        return True
    if path.is_dir():
        return 2 * sum(" " in word for word in benchmark.words) > len(benchmark.words)
    return not (_is_table(path) or benchmark.holds_texts or benchmark.kind in (RATED, QUESTIONS, ANALOGIES))


def _as_benchmark(path: Path) -> Benchmark | None:
    """Return None for what cannot be read as one. Faulty labels are an error, and not more corpus."""
    if not path.exists() or (path.is_file() and not _is_table(path) and path.stat().st_size > _LARGE_BYTES):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):  # the sets are read again
            return load_benchmark(path)
    except UnclearTextsError:
        raise
    except DsmoptError:
        return None


def _as_own_corpus(path: Path, others: list[str]) -> Benchmark | None:
    """Return the table's texts if it stands alone, or with test sets of the same task."""
    tests = [_as_benchmark(Path(name)) for name in others]
    if not all(test and test.holds_texts for test in tests) or not (own := _as_benchmark(path)) or not own.holds_texts:
        return None

    def labels(benchmark: Benchmark) -> set[str]:
        return {label for _, label in benchmark.items} if benchmark.ratings is None else {""}

    return own if all(test and not labels(own).isdisjoint(labels(test)) for test in tests) else None


def _is_table(path: Path) -> bool:
    return not _TABLES.isdisjoint(suffix.lower() for suffix in path.suffixes)


def _is_another_source(name: str) -> bool:
    return not builtin.canonical_name(name) and Path(name).is_file() and is_plainly_a_source(Path(name))


def _study_name(data: list[str], output: Path) -> str:
    name = output.stem if output.stem != "study" or not data else Path(data[0]).resolve().name.partition(".")[0]
    return re.sub(r"[^\w .-]", "", name).strip(". ") or "study"


def _study_text(
    name: str, language: str, corpus: list[str], sources: list[str], roles: Roles, *, as_build: bool
) -> str:
    source = _toml(sources[0] if len(sources) == 1 and not corpus else sources)
    template = Template(Path(__file__).with_name("starter.toml").read_text(encoding="utf-8"))
    lines = [
        f"{role} = {_toml(names if role == 'test' or names[1:] else names[0])}  # {_ROLES[role]}"
        for role, names in roles.items()
    ]
    return template.substitute(
        name=_toml(name),
        language=_toml(language),
        source=f"source = {source}  # counts or word vectors\n" if sources else "",
        corpus=_CORPUS.format(files=_toml(corpus), windows=_AS_BUILD * as_build) if corpus else "",
        benchmarks="\n".join(lines),
    )


def _as_names(given: Names) -> list[str]:
    names = [given] if isinstance(given, str | os.PathLike) else given
    return [os.path.expanduser(name) for name in names]  # noqa: PTH111 (a Path would turn ./men into men)


def _relative(file: str, output: Path) -> str:
    if Path(file).is_absolute():
        return Path(file).as_posix()
    relative = Path(os.path.relpath(file, output.parent.resolve())).as_posix()
    return f"./{relative}" if builtin.canonical_name(relative) else relative


def _toml(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False)  # JSON's strings and lists are valid TOML
