"""A first study file, written for the user's own files."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from string import Template

from dsmopt.data.benchmarks import builtin
from dsmopt.data.benchmarks.loading import load_benchmark
from dsmopt.data.corpora.files import find_files, language_of_text
from dsmopt.data.sources.loading import is_corpus, language_of
from dsmopt.data.tables.files import HEAD_BYTES, existing_file, open_bytes
from dsmopt.data.words.languages import language_code
from dsmopt.errors import DsmoptError
from dsmopt.study.study_file import parse_study

_DEFAULT_SETS = {
    "en": ["men"],
    "es": ["wordsim-353-es", "moldovan-es", "rg-65-es"],
    "hu": ["toefl-hu-1", "toefl-hu-2", "rg-65-hu"],
}
_CORPUS = """
# Counted on first use, and again only when the files or these options change.
[corpus]
files = {files}
# window = 3  # neighbours on each side
# min_frequency = 1
# lemmas = true
"""


def write_study(
    output: Path, files: Sequence[str], ratings: Sequence[str] = (), *, language: str | None = None, force: bool = False
) -> list[str]:
    """Write a commented study file, and return a line on how each input was understood.

    `files` are counts, vectors or a corpus, then any ratings. With none, the study uses the demo counts.
    """
    output = output.expanduser()
    if output.exists() and not force:
        raise DsmoptError(f"{output} exists already. Choose another --output, or pass --force to replace it.")
    if output.suffix.lower() != ".toml":
        raise DsmoptError(f"A study file's name ends in .toml, unlike {output}.")
    files, ratings = ([os.path.expanduser(file) for file in given] for given in (files, ratings))  # noqa: PTH111
    has_corpus = bool(files) and (not Path(files[0]).is_file() or is_corpus(Path(files[0])))
    if has_corpus and not Path(files[0]).is_dir() and not re.search(r"[*?\[]", files[0]):
        existing_file(files[0])
    texts = [*files[:1], *(file for file in files[1:] if has_corpus and _is_more_corpus(file))]
    sets = [*(file for file in files[1:] if file not in texts), *ratings]
    for own in sets:
        if not builtin.canonical_name(own):
            load_benchmark(own)
    first = find_files(texts)[0] if has_corpus else Path(files[0]) if files else None
    language = language_code(language) if language else _language_of(first, has_corpus)
    if not sets and language not in _DEFAULT_SETS:
        raise DsmoptError(f"There are no built-in ratings for the language {language!r}. Give a file of your own.")
    sets = sets or _DEFAULT_SETS[language]

    paths = [_relative(text, output) for text in texts] or ["demo"]
    name = output.stem if output.stem != "study" or not files else Path(files[0]).resolve().name.partition(".")[0]
    name = re.sub(r"[^\w .-]", "", name).strip(". ") or "study"
    roles = _roles([builtin.canonical_name(entry) or _relative(entry, output) for entry in sets])
    parse_study({"name": name, "source": paths[0], "benchmarks": roles}, str(output))
    text = Template(Path(__file__).with_name("starter.toml").read_text(encoding="utf-8")).substitute(
        name=_toml(name),
        language=_toml(language),
        source="" if has_corpus else f"source = {_toml(paths[0])}  # counts or word vectors\n",
        corpus=_CORPUS.format(files=_toml(paths)) if has_corpus else "",
        benchmarks="\n".join(f"{role} = {_toml(value)}  # {_ROLES[role]}" for role, value in roles.items()),
    )
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(text, encoding="utf-8")
    understood = {"corpus" if has_corpus else "source": paths, "language": language, **roles}
    return [f"{key}: {value if isinstance(value, str) else ', '.join(value)}" for key, value in understood.items()]


_ROLES = {
    "split": "divided at random: phase one, phase two, test",
    "phase1": "rates each parameter's settings",
    "phase2": "picks the winner",
    "test": "scored once, at the end",
}


def _roles(sets: list[str]) -> dict[str, str | list[str]]:
    if len(sets) >= 3:
        return {"phase1": sets[0], "phase2": sets[1], "test": sets[2:]}
    return {"split": sets[0], "test": sets[1:]} if sets[1:] else {"split": sets[0]}


def _is_more_corpus(file: str) -> bool:
    """Beside a corpus, a file is ratings if it reads as such. A table that does not is a mistake, not a corpus."""
    if builtin.canonical_name(file):
        return False
    if not Path(file).is_file():
        return True
    try:
        load_benchmark(file)
    except DsmoptError:
        if Path(file).suffix.lower() in (".csv", ".tsv", ".xlsx") or not is_corpus(Path(file)):
            raise
        return True
    return False


def _language_of(path: Path | None, is_text: bool) -> str:
    if path is None:
        return "en"
    if not is_text:
        return language_of(path)
    with open_bytes(path) as stream:  # the encoding is yet to be written into the study file
        return language_of_text(stream.read(HEAD_BYTES).decode(errors="ignore"))


def _relative(file: str, output: Path) -> str:
    if Path(file).is_absolute():
        return Path(file).as_posix()
    relative = Path(os.path.relpath(file, output.parent.resolve())).as_posix()
    return f"./{relative}" if builtin.canonical_name(relative) else relative


def _toml(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False)  # JSON's strings and lists are valid TOML
