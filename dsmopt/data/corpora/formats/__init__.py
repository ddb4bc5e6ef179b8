"""Telling what a file is. It is read as that, or refused by name; nothing is raw text for want of a match."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from dsmopt.data.corpora.formats import plain
from dsmopt.data.corpora.formats.columns import is_tagged, joined_columns, share
from dsmopt.data.corpora.formats.markup import looks_like_markup, markup_reading
from dsmopt.data.corpora.formats.reading import DOCUMENT_END, NotACorpusError, Reader, Reading, UnclearFieldError
from dsmopt.data.corpora.formats.records import json_reading, looks_like_json
from dsmopt.data.corpora.formats.tabular import SUFFIXES, table_reading, workbook_texts
from dsmopt.data.corpora.formats.vertical import vertical_reading
from dsmopt.data.corpora.options import CountOptions, Format
from dsmopt.data.corpora.streams import START_BYTES, Stream, streams
from dsmopt.data.words.texts import as_line, checked_texts
from dsmopt.errors import DsmoptError

_SAVE_AS_TEXT = "Save its text as plain text, and count that."
_BINARY = {
    rb"%PDF-": f"a PDF document. {_SAVE_AS_TEXT}",
    rb"\{\\rtf": f"an RTF document. {_SAVE_AS_TEXT}",
    rb"\xd0\xcf\x11\xe0": "an old Word or Excel file. Save it as plain text or CSV.",
    rb"PK\x03\x04": f"a document or an array in a format that holds no plain text. {_SAVE_AS_TEXT}",
    rb"PAR1\x15|ARROW1|\xff\xff\xff\xff": "a Parquet or Arrow file. Save it as JSON Lines or CSV.",
    rb"7z\xbc\xaf|Rar!": "a 7z or RAR archive. Unpack it first.",
    rb"\d+ \d+\n": "a file of word vectors, not running text. Use it as a study's source.",
    rb"SQLite format 3": "an SQLite database. Export its text as CSV.",
}
_OTHER_TEXT = {
    r"version https://git-lfs": "a Git LFS pointer, not the data. Run `git lfs pull`.",
    r"%%MatrixMarket": "a Matrix Market matrix, not running text. Use it as a study's source.",
    r"![a-z]+(Frequencies|[A-Z]\w*Tuples)\n": "a file of counts, not running text.",
    r"WARC/\d": "a web archive. Extract its text first.",
    r"\s*\(\s*(ROOT|TOP)?\s*\(\s*[A-Z][A-Z-]*\s+\(": "a file of bracketed trees. Convert it to CoNLL-U first.",
    r"(WEBVTT|\s*\d+\n\d\d:\d\d:\d\d[,.]\d+ -->)": f"a file of subtitles. {_SAVE_AS_TEXT}",
}
# What shows a format whose start is hidden, and how many characters of text one such sign outweighs.
_STRUCTURED = {
    "JSON or the like": (re.compile(r"""[{,]\s*["']\w+["']:\s*["'\d\[{]"""), 1500),
    "XML": (re.compile(r"</(?!(?:[abipsu]|em|strong|span|div|font|su[bp]|li|[uo]l|h\d|t[rdh])>)[\w:]+>"), 300),
}
_CONTROL_BYTES = re.compile(rb"[\x01-\x08\x0e-\x19]")
_WIDE_ENCODING_MARKS = (b"\xff\xfe", b"\xfe\xff")
_CONLLU_LINE = re.compile(r"\d[\d.-]*(\t[^\t]*){9}|\d+( +\S+){5} +(\d+|_) +\S+ +(_|\d\S*) +\S+")
_MARKUP_SUFFIXES = (".xml", ".tei", ".sgm", ".sgml")
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_SAMPLE_CHARACTERS = 1 << 15
_SAMPLE_TEXTS = 200


@dataclass(eq=False)
class Document:
    """A file or a member of an archive, known for what it is and ready to be read once."""

    name: str
    reading: Reading
    sample: str  # the start of `texts`
    texts: Iterator[str]


def corpus_format(path: Path) -> str | None:
    """The format that `count` takes a file as; for an archive, that of its first text. None if it is no corpus."""
    with suppress(DsmoptError), closing(streams(path)) as members:  # type: ignore[type-var]
        for stream in members:
            try:
                if document := open_document(stream, CountOptions(), errors="replace"):
                    return document.reading.format
            except UnclearFieldError as error:
                return error.format
            except NotACorpusError:
                continue
    return None


def open_document(stream: Stream, options: CountOptions, errors: str = "strict") -> Document | None:
    """None for an empty file. `errors` says what becomes of bytes that are not in the encoding."""
    if any(part.startswith("xl/") for part in stream.package):
        with stream.faults():
            column, blocks = workbook_texts(stream.content, stream.name, options.text_field)
            first = list(islice(blocks, 200))
        reading = Reading("table", details=(f"column {column}",))
    else:
        _refuse_binary(stream, options.encoding)
        blocks = stream.text(options.encoding, errors)
        first = list(islice(blocks, 1))
        if not (first and (first[0].strip() or len(first[0]) >= START_BYTES)):
            return None
        reading = _container(first[0], stream, options)
    return _document(stream.name, reading, first, blocks, options)


def open_texts(texts: Iterable[Any], options: CountOptions) -> Document:
    """Return strings or lists of tokens as one document. The first that is not empty shows which they are."""
    if options.text_field or options.encoding != "utf-8":
        option = "text_field" if options.text_field else "encoding"
        raise DsmoptError(f"The option {option} is for files, and this text is in memory. Leave it out.")
    if options.format not in (None, "raw", "tokenised", "tagged"):
        raise DsmoptError(f"Text in memory has the format raw, tokenised or tagged, not {options.format}.")
    left_out: Counter[str] = Counter()

    def filled() -> Iterator[tuple[int, bool, str]]:
        for position, text in enumerate(checked_texts(texts)):
            line = text if isinstance(text, str) else as_line(text)
            if line and not line.isspace():
                yield position, line is text, line
            else:
                left_out["empty or missing texts"] += 1

    def alike(items: Iterable[tuple[int, bool, str]]) -> Iterator[str]:
        for position, is_string, line in items:
            if is_string != are_strings:
                found, others = ("a string", "lists of tokens") if is_string else ("a list of tokens", "strings")
                raise DsmoptError(f"The item at position {position} is {found}, but those before it are {others}.")
            yield line + DOCUMENT_END

    items = filled()
    if not (start := list(islice(items, _SAMPLE_TEXTS))):
        raise DsmoptError("The corpus holds no words: it has no texts, or all are empty or missing.")
    are_strings = start[0][1]
    reading = Reading("texts" if are_strings else "lists of tokens", left_out=left_out)
    if not are_strings and options.format is None:
        reading = replace(reading, kind="given")
    return _document("The text", reading, list(alike(start)), alike(items), options)


def _document(name: str, reading: Reading, first: list[str], blocks: Iterator[str], options: CountOptions) -> Document:
    sample = _sample(reading.read, first)
    if not sample.strip() and reading.format in ("xml", "html") and len(first[0]) < START_BYTES:
        list(reading.read(first))  # a fault in the markup is the better message
        raise NotACorpusError(f"{name} is {reading.format.upper()} with no running text in its elements.")
    if reading.kind is None:
        reading = _with_inner_layers(reading, sample, options)
        sample = _sample(reading.read, first)
    if reading.kind in ("raw", "tokenised") and plain.lacks_spaces(sample):
        raise DsmoptError(
            f"{name} is in a script that puts no spaces between words, such as Chinese, Japanese or Thai. "
            "Split it into words first, with a segmenter such as jieba, MeCab or PyThaiNLP, and count the result."
        )
    return Document(name, reading, sample, reading.read(chain(first, blocks)))


def _refuse_binary(stream: Stream, encoding: str) -> None:
    for signature, description in _BINARY.items():
        if re.match(signature, stream.start):
            raise NotACorpusError(f"{stream.name} is {description}")
    if encoding.startswith(("utf-16", "utf-32")):
        return
    start = stream.start[:4096]
    if start.startswith(_WIDE_ENCODING_MARKS):
        raise DsmoptError(f"{stream.name} is UTF-16 text. Convert it to UTF-8, or give the encoding as utf-16.")
    if len(_CONTROL_BYTES.findall(start)) > max(2, len(start) / 100):
        raise NotACorpusError(f"{stream.name} is a binary file, such as a model or an image, and not text.")
    if start.count(0) > len(start) / 3:
        raise DsmoptError(f"{stream.name} seems to be UTF-16. Convert it to UTF-8, or give the encoding as utf-16-le.")


def _container(start: str, stream: Stream, options: CountOptions) -> Reading:
    """What holds the text. The format `tokenised` is about the text alone, which may be in any container."""
    file, asked = stream.name, options.text_field
    format = options.format if options.format not in (None, "tokenised") else _evident_format(start, stream)
    if format == "conllu":
        return Reading(format, kind="conllu")
    if format == "json":
        return json_reading(start, file, asked)
    if format in ("xml", "html"):
        return markup_reading(start, file, asked, is_html=format == "html")
    if format == "numbered":
        return Reading(format, plain.without_numbers)
    if format == "wikiextractor":
        return Reading(format, plain.without_doc_lines)
    if format == "vertical":
        return vertical_reading(start, file, is_expected=True) or _refuse(file, "has no token on each line.")
    if format == "table":
        return table_reading(start, file, asked, is_expected=True) or _refuse(file, "has no columns.")
    return _lines_of_text(start, stream, options) if format is None else Reading("raw")


def _refuse(file: str, reason: str) -> Reading:
    raise DsmoptError(f"{file} {reason} Leave the format out, to have it told from the text.")


def _evident_format(start: str, stream: Stream) -> Format | None:
    """The format that a mark of its own gives away, if any."""
    for signature, description in _OTHER_TEXT.items():
        if re.match(signature, start):
            raise NotACorpusError(f"{stream.name} is {description}")
    if looks_like_json(start):
        return "json"
    rows = [line.strip() for line in plain.first_lines(start) if not line.startswith(("#", "<"))][:20]
    if re.match(r"\s*#\s*global\.columns", start) or _are_conllu_rows(rows):
        return "conllu"
    if looks_like_markup(start) or (stream.suffix in _MARKUP_SUFFIXES + _HTML_SUFFIXES and "<" in start):
        with suppress(NotACorpusError):
            if stream.suffix not in _HTML_SUFFIXES and vertical_reading(start, stream.name, is_expected=False):
                return "vertical"
        if plain.is_wikiextractor(start):
            return "wikiextractor"
        return "html" if stream.suffix in _HTML_SUFFIXES else "xml"
    return None


def _are_conllu_rows(rows: list[str]) -> bool:
    """Ten columns of numbers, or of a table with a column of text, are no treebank."""
    words = [row.split("\t") if "\t" in row else row.split() for row in rows if _CONLLU_LINE.fullmatch(row)]
    have_heads = any(re.fullmatch(r"\d+|_", fields[6]) and not fields[7][:1].isdigit() for fields in words)
    return have_heads and share(lambda field: field.count(" ") > 2, [cell for row in words for cell in row]) < 0.02


def _lines_of_text(start: str, stream: Stream, options: CountOptions) -> Reading:
    """Tokens on a line each, numbers, a table or numbered sentences; or else running text."""
    file, asked, is_table = stream.name, options.text_field, stream.suffix in SUFFIXES
    may_be_vertical = not (asked or options.join_lines or (is_table and start.lower().startswith("text\n")))
    if may_be_vertical and (reading := vertical_reading(start, file, is_expected=False)):
        return reading
    if plain.is_numbered(start):
        return Reading("numbered", plain.without_numbers)
    if asked is None and plain.is_table_of_numbers(start) and not re.match(r".*\b(?i:text)\b", start):
        raise NotACorpusError(
            f"{file} is a table of numbers, such as vectors, counts, ratings or a frequency list, and not running "
            "text. If it is text, give the format as raw."
        )
    if reading := table_reading(start, file, asked, is_expected=is_table):
        return reading
    for name, (sign, characters_per_sign) in _STRUCTURED.items():
        if len(sign.findall(sample := start[:_SAMPLE_CHARACTERS])) > max(2, len(sample) / characters_per_sign):
            raise NotACorpusError(
                f"{file} is {name}, with something else before or around it. Remove that, or give the format."
            )
    return Reading("raw")


def _sample(read: Reader, first: Iterable[str]) -> str:
    """The start of the text. Its source is cut short, which is no fault; a true one is met again in reading."""
    pieces, size = [], 0
    with suppress(DsmoptError):
        for piece in read(first):
            pieces.append(piece)
            size += len(piece)
            if size > _SAMPLE_CHARACTERS:
                break
    return "".join(pieces)[:_SAMPLE_CHARACTERS]


def _with_inner_layers(reading: Reading, sample: str, options: CountOptions) -> Reading:
    """The text in any container may have stray HTML, be wrapped, and be tagged."""
    steps, details = [reading.read], list(reading.details)
    if options.format != "raw" and reading.format not in ("xml", "html") and plain.has_stray_html(sample):
        steps.append(plain.without_html)
        details.append("HTML removed")
        sample = "".join(plain.without_html([sample]))
    may_be_tagged = options.format not in ("raw", "tokenised")
    columns = joined_columns(sample) if may_be_tagged else None
    has_tags = options.format == "tagged" or bool(columns) or (may_be_tagged and is_tagged(sample))
    width = plain.wrapped_width(sample) if options.join_lines is None else None
    if options.join_lines or width:
        steps.append(lambda texts: plain.unwrapped(texts, width))
        details.append("wrapped lines joined")
        if has_tags and options.sentences:  # a tagger's lines were its sentences
            steps.append(plain.with_tagged_sentences)

    def read(texts: Iterable[str]) -> Iterator[str]:
        for step in steps:
            texts = step(texts)
        return iter(texts)

    kind = "tagged" if has_tags else "tokenised" if options.format == "tokenised" else "raw"
    format = kind if reading.format == "raw" else reading.format
    return replace(reading, format=format, read=read, kind=kind, columns=columns, details=tuple(details))  # type: ignore[arg-type]
