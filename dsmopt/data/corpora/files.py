"""Finding a corpus's files, telling their format and reading their text."""

import glob
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from xopen import xopen

from dsmopt.data.corpora.options import Format
from dsmopt.data.tables.files import reporting_damage
from dsmopt.data.words.languages import guess_language
from dsmopt.errors import DsmoptError, listed, warn

Paths = str | os.PathLike | Iterable[str | os.PathLike]
BLOCK_CHARACTERS = 1 << 20
TAGGED_TOKEN = re.compile(r"(.+)[_/](-?[A-Za-z][^_/]*|[^\w/]+)")

_COMPRESSED = r"(\.(gz|bz2|xz|zst))?"
_ARCHIVE = re.compile(rf".*\.(tar|tgz|zip|7z|rar|pdf|docx?|odt|rtf|epub|xlsx?|np[yz]){_COMPRESSED}", re.I)
_BESIDE_A_CORPUS = re.compile(
    r"((readme|licen[cs]e|copying|copyright|changelog|citation|contributing|sources)(\.(txt|md|rst|cff))?"
    rf"|.*\.(tsv|csv|jsonl?|xml|html?|toml|ya?ml|ini|log|py|sh|db|bin|vec|png|jpe?g|bak)|.*~){_COMPRESSED}",
    re.I,
)
_CONLLU_LINE = re.compile(r"\d[\d.-]*(\t[^\t]*){9}|\d+( +\S+){5} +(\d+|_) +\S+ +(_|\d\S*) +\S+")


def find_files(paths: Paths) -> list[Path]:
    """Each file once. Folders and patterns yield only what can be running text; a file named outright always counts."""
    found: dict[Path, Path] = {}
    skipped: list[Path] = []
    for given in [paths] if isinstance(paths, str | os.PathLike) else paths:
        path = Path(given).expanduser()
        if path.exists() and not path.is_dir():
            if not path.is_file():
                raise DsmoptError(f"{given} is a pipe or device. Save the text in a file first.")
            if _ARCHIVE.fullmatch(path.name):
                raise DsmoptError(f"{given} is not plain text. Unpack it, or save it as text, and count that.")
            found.setdefault(path.resolve(), path)
            continue
        files = _files_matching(glob.escape(str(path)) if path.is_dir() else str(path))
        texts = [file for file in files if not (_BESIDE_A_CORPUS.fullmatch(file.name) or _ARCHIVE.fullmatch(file.name))]
        if files and not texts:
            raise DsmoptError(f"{given} holds no text files. To count one such as {files[0]}, name it.")
        if not files:
            raise DsmoptError(f"The folder {given} is empty." if path.is_dir() else f"No file matches {given}.")
        skipped += sorted(set(files) - set(texts))
        for file in texts:
            found.setdefault(file.resolve(), file)
    if not found:
        raise DsmoptError("There is no corpus to count. Give files, folders or patterns.")
    if names := [file.name for file in skipped if file.resolve() not in found]:
        warn(f"Left out as not running text: {listed(names)}. Name a file to count it.")
    return list(found.values())


def _files_matching(pattern: str) -> list[Path]:
    # Unlike pathlib's, this glob takes absolute patterns and leaves hidden files out.
    matches = glob.glob(pattern, recursive=True) + glob.glob(f"{pattern}/**", recursive=True)  # noqa: PTH207
    return sorted({Path(match) for match in matches if Path(match).is_file()})


def read_blocks(
    path: Path, encoding: str, advance: Callable[[int], None] | None = None, size: int | None = None
) -> Iterator[str]:
    """The text of a plain or compressed file, in blocks. `advance` hears how many more of its bytes are done."""
    with path.open("rb") as stored, reporting_damage(path):
        try:
            binary = xopen(stored, "rb", threads=0)
            with io.TextIOWrapper(binary, encoding="utf-8-sig" if encoding == "utf-8" else encoding) as text:
                done = 0
                while block := text.read(size or BLOCK_CHARACTERS):
                    if advance:
                        advance(stored.tell() - done)
                        done = stored.tell()
                    yield block
        except UnicodeError:
            raise DsmoptError(
                f"{path} is not {encoding.upper()} text. If it is text, give its encoding, such as cp1252 or utf-16."
            ) from None


def sample(path: Path, encoding: str) -> str:
    return next(read_blocks(path, encoding, size=1 << 14), "")


def detect_format(files: Sequence[Path], encoding: str) -> Format:
    """The one format of all the files, told from the start of each."""
    examples = {_format_of(file, text): file for file in files if (text := sample(file, encoding)).strip()}
    if len(examples) > 1:
        seen = ", ".join(f"{file} is {kind}" for kind, file in examples.items())
        raise DsmoptError(f"The files differ in format: {seen}. Count them apart, or give the format.")
    return next(iter(examples), "raw")


def language_of_text(text: str, layout: Format | None = None) -> str:
    """From the words of a sample, without their tags and other fields."""
    if layout == "conllu" or (layout is None and any(map(_CONLLU_LINE.fullmatch, text.splitlines()[:200]))):
        text = " ".join(line.split("\t")[1] for line in text.split("\n") if "\t" in line)
    return guess_language(re.split("[_/]", token)[0] for token in text.split())


def _format_of(file: Path, text: str) -> Format:
    lines = [line.strip() for line in text.split("\n") if line.strip() and not line.startswith(("#", "<"))]
    if any(_CONLLU_LINE.fullmatch(line) for line in lines[:20]):
        return "conllu"
    tokens = text.split()
    tagged = [match[1] for token in tokens if (match := TAGGED_TOKEN.fullmatch(token))]
    in_columns = len(lines) >= 5 and sum("\t" in line and " " not in line for line in lines) > len(lines) / 2
    if in_columns or sum(bool(TAGGED_TOKEN.fullmatch(form)) for form in tagged) > 0.9 * len(tokens):
        raise DsmoptError(
            f"{file} has fields whose meaning is not clear, as in {lines[0][:40]!r}. Convert it to word_TAG text or "
            "CoNLL-U. If every field is a word, give the format as raw."
        )
    return "tagged" if len(tagged) > len(tokens) / 2 else "raw"
