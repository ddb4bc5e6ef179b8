"""Telling what a file is. It is read as that, or refused by name; nothing is raw text for want of a match."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from dsmopt.data.corpora.files import NOT_BY_ITS_NAME, is_beside_a_corpus
from dsmopt.data.corpora.formats import plain
from dsmopt.data.corpora.formats.columns import is_tagged, joined_columns, share
from dsmopt.data.corpora.formats.markup import looks_like_markup, markup_document
from dsmopt.data.corpora.formats.reading import DOCUMENT_END, EMPTY, Document, NotACorpusError, UnclearFieldError, peek
from dsmopt.data.corpora.formats.records import json_document
from dsmopt.data.corpora.formats.tabular import SUFFIXES, table_document, workbook_document
from dsmopt.data.corpora.formats.vertical import vertical_document
from dsmopt.data.corpora.options import CountOptions
from dsmopt.data.corpora.streams import WORKBOOK, Stream, streams
from dsmopt.data.tables.signatures import BINARY_KEYS, signature_of
from dsmopt.data.words.texts import as_line, checked_texts
from dsmopt.data.words.tokens import FIELD_MARK
from dsmopt.errors import DsmoptError

# What shows a format whose start is hidden, and how many characters of text one such sign outweighs.
_STRUCTURED = {
    "JSON or the like": ("{", re.compile(r"""[{,]\s*["']\w+["']:\s*["'\d\[{]"""), 1500),
    "XML": ("<", re.compile(r"</(?!(?:[abipsu]|em|strong|span|div|font|su[bp]|li|[uo]l|h\d|t[rdh])>)[\w:]+>"), 300),
}
_CONTROL_BYTES = re.compile(rb"[\x01-\x08\x0e-\x19]")
_CONLLU_LINE = re.compile(r"\d[\d.-]*(\t[^\t]*){9}|\d+( +\S+){5} +(\d+|_) +\S+ +(_|\d\S*) +\S+")
_MARKUP_SUFFIXES = (".xml", ".tei", ".sgm", ".sgml")
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_OF_TOKENS = ("tokenised", "tagged")  # these formats are about the text alone, which may be in any container
_SAMPLE_CHARACTERS = 1 << 15


def corpus_format(path: Path) -> str | None:
    """Return the format that `count` takes a file as; for an archive, that of its first text. None for no corpus."""
    with suppress(DsmoptError), closing(streams(path)) as members:
        for stream in members:
            try:
                if document := open_document(stream, CountOptions(), errors="replace"):
                    return document.format
            except UnclearFieldError as error:
                return error.format
            except NotACorpusError:
                continue
    return None


def open_document(stream: Stream, options: CountOptions, errors: str = "strict") -> Document | None:
    """Return None for an empty file. `errors` says what becomes of bytes that are not in the encoding."""
    if stream.is_member and is_beside_a_corpus(stream.name.rpartition("/")[2]):
        raise NotACorpusError(f"{stream.name} {NOT_BY_ITS_NAME}. To count it, unpack it and name it.")
    if stream.package == WORKBOOK:
        document = workbook_document(stream.content, stream.name, options.text_field)
        document.texts = stream.watched(document.texts)
        return _with_text_known(document, options)
    encoding = options.encoding if "encoding" in options.model_fields_set else stream.declared_encoding or "utf-8"
    signature = _refuse_foreign(stream, encoding, options.format)
    blocks = stream.text(encoding, errors)
    start = next((block for block in blocks if not block.isspace()), None)
    if start is None:
        return None
    blocks, asked = chain([start], blocks), options.text_field
    format = options.format if options.format not in (None, *_OF_TOKENS) else _evident_format(start, stream, signature)
    found: Document | None
    if format:
        found = _document_in(format, start, blocks, stream.name, asked)
    elif asked or (options.format and stream.suffix in SUFFIXES):
        found = table_document(start, blocks, stream.name, asked, is_expected=True)
    else:
        found = None if options.format else _lines_of_text(start, blocks, stream, options)
    if found is None and options.format is None:
        _refuse_hidden_formats(start, stream.name)
    return _with_text_known(found or Document(stream.name, "raw", blocks), options)


def open_texts(texts: Iterable[Any], options: CountOptions) -> Document:
    """Return strings or lists of tokens as one document. The first that is not empty shows which they are."""
    if options.text_field or options.encoding != "utf-8":
        option = "text_field" if options.text_field else "encoding"
        raise DsmoptError(f"The option {option} is for files, and this text is in memory. Leave it out.")
    if options.format not in (None, "raw", *_OF_TOKENS):
        raise DsmoptError(f"Text in memory has the format raw, tokenised or tagged, not {options.format}.")
    document = Document("The text", "", iter(()))

    def lines() -> Iterator[str]:
        for position, text in enumerate(checked_texts(texts)):
            format, line = ("strings", text) if isinstance(text, str) else ("lists of tokens", as_line(text))
            if not line or line.isspace():
                document.left_out[EMPTY] += 1
                continue
            document.format = document.format or format
            if format != document.format:
                found = "a string" if isinstance(text, str) else "a list of tokens"
                raise DsmoptError(
                    f"The item at position {position} is {found}, but those before it are {document.format}."
                )
            yield line + DOCUMENT_END

    first, document.texts = peek(lines(), 1)
    if not first:
        raise DsmoptError("The corpus holds no words: it has no texts, or all are empty or missing.")
    document.kind = None if document.format == "strings" else "given"
    return _with_text_known(document, options)


def _refuse_foreign(stream: Stream, encoding: str, format: str | None) -> str:
    """Return the key of the file's signature, if it has one and can be text. A given format outweighs a text's."""
    if stream.package:
        raise NotACorpusError(f"{stream.name} is {stream.package}. Save its text as plain text, or a table as CSV.")
    if encoding.startswith(("utf-16", "utf-32")):
        return ""
    signature, start = signature_of(stream.start), stream.start[:4096]
    key = signature.key if signature else ""
    if key == "utf-16":
        raise DsmoptError(f"{stream.name} is UTF-16 text. Convert it to UTF-8, or give the encoding as utf-16.")
    if signature and (key in BINARY_KEYS or (format is None and key not in ("json", "markup", "conllu"))):
        raise NotACorpusError(signature.refusal(stream.name))
    if format is None and plain.has_vector_header(start):
        raise NotACorpusError(f"{stream.name} is a file of word vectors, not running text. Use it as a study's source.")
    if len(_CONTROL_BYTES.findall(start)) > max(2, len(start) / 100):
        raise NotACorpusError(f"{stream.name} is a binary file, such as a model or an image, and not text.")
    if start.count(0) > len(start) / 3:
        raise DsmoptError(f"{stream.name} seems to be UTF-16. Convert it to UTF-8, or give the encoding as utf-16-le.")
    return key


def _evident_format(start: str, stream: Stream, signature: str) -> str | None:
    """Return the format that a mark of its own gives away, if any."""
    if signature == "json" or (not signature and re.match(r'\s*\[?\s*\{\s*"[^"]*"\s*:', start)):
        return "json"
    if re.match(r"\s*#\s*global\.columns", start) or _are_conllu_rows(start):
        return "conllu"
    if stream.suffix in _HTML_SUFFIXES and "<" in start:
        return "html"
    if not (looks_like_markup(start) or (stream.suffix in _MARKUP_SUFFIXES and "<" in start)):
        return None
    with suppress(NotACorpusError):
        if vertical_document(start, iter(()), stream.name, is_expected=False):
            return "vertical"
    return "wikiextractor" if plain.is_wikiextractor(start) else "xml"


def _are_conllu_rows(start: str) -> bool:
    """Return whether this is a treebank. Ten columns of numbers, or a table with a column of text, are none."""
    rows = [line.strip() for line in plain.first_lines(start) if not line.startswith(("#", "<"))][:20]
    words = [row.split("\t") if "\t" in row else row.split() for row in rows if _CONLLU_LINE.fullmatch(row)]
    have_heads = any(re.fullmatch(r"\d+|_", fields[6]) and not fields[7][:1].isdigit() for fields in words)
    return have_heads and share(lambda field: field.count(" ") > 2, [cell for row in words for cell in row]) < 0.02


def _document_in(format: str, start: str, blocks: Iterator[str], file: str, asked: str | None) -> Document:
    """Return the text that a file of this format holds."""
    match format:
        case "json":
            return json_document(blocks, file, asked)
        case "xml" | "html":
            return markup_document(start, blocks, file, asked, is_html=format == "html")
        case "numbered" | "transcript" | "wikiextractor":
            return plain.labelled_document(blocks, file, format)
        case "vertical":
            document, lack = vertical_document(start, blocks, file, is_expected=True), "no token on each line"
        case "table":
            document, lack = table_document(start, blocks, file, asked, is_expected=True), "no columns"
        case _:
            return Document(file, format, blocks, "conllu" if format == "conllu" else None)
    if document is None:
        raise DsmoptError(f"{file} has {lack}. Leave the format out, to have it told from the text.")
    return document


def _lines_of_text(start: str, blocks: Iterator[str], stream: Stream, options: CountOptions) -> Document | None:
    """Return ids, labelled lines, tokens on a line each or a table; None for running text."""
    file, is_table = stream.name, stream.suffix in SUFFIXES
    if plain.are_ids(start):
        return Document(file, "ids", (block.replace(",", " ") for block in blocks), "tokenised")
    if plain.is_transcript(start):
        return plain.labelled_document(blocks, file, "transcript")
    is_prose = plain.is_prose(start)
    may_be_vertical = not (is_prose or options.join_lines or (is_table and start[:5].lower() == "text\n"))
    if may_be_vertical and (document := vertical_document(start, blocks, file, is_expected=False)):
        return document
    if plain.is_numbered(start):
        return plain.labelled_document(blocks, file, "numbered")
    if not is_prose and plain.is_table_of_numbers(start):
        raise NotACorpusError(
            f"{file} is a table of numbers, such as vectors, counts, ratings or a frequency list, and not running "
            "text. If it is text, give the format as raw."
        )
    if not is_table and "|" in start[:200] and "\t" not in start[:200] and (is_tagged(start) or joined_columns(start)):
        return None
    return table_document(start, blocks, file, None, is_expected=is_table)


def _refuse_hidden_formats(start: str, file: str) -> None:
    sample = start[:_SAMPLE_CHARACTERS]
    for name, (mark, sign, characters_per_sign) in _STRUCTURED.items():
        if mark in sample and len(sign.findall(sample)) > max(2, len(sample) / characters_per_sign):
            raise NotACorpusError(
                f"{file} is {name}, with something else before or around it. Remove that, or give the format."
            )


def _with_text_known(document: Document, options: CountOptions) -> Document:
    """Return the document with its sample and its kind. Even an empty piece counts, so that sampling ends."""
    first, document.texts = peek(document.texts, _SAMPLE_CHARACTERS, lambda text: 32 + len(text.strip()))
    document.sample = "".join(first).lstrip()[:_SAMPLE_CHARACTERS]
    if not document.sample and document.format in ("xml", "html"):
        if not any(map(str.strip, document.texts)):
            raise NotACorpusError(f"{document.name} is {document.format.upper()} with no running text in its elements.")
        raise DsmoptError(f"{document.name} has no text in its first 250 MB. Remove what stands before it.")
    if document.kind is None or (document.kind == "given" and options.format in ("raw", *_OF_TOKENS)):
        _add_inner_layers(document, options)
    if document.kind in ("raw", "tokenised") and options.format != "tokenised" and plain.lacks_spaces(document.sample):
        raise DsmoptError(
            f"{document.name} is in a script that puts no spaces between words, such as Chinese, Japanese or Thai. "
            "Split it into words first, with a segmenter such as jieba, MeCab or PyThaiNLP, and count the result."
        )
    return document


def _add_inner_layers(document: Document, options: CountOptions) -> None:
    """The text in any container may have stray HTML, be tagged, be wrapped, and have words broken by hyphens."""
    if options.format != "raw" and document.format not in ("xml", "html") and plain.has_stray_html(document.sample):
        document.texts = plain.without_html(document.texts)
        document.sample = "".join(plain.without_html([document.sample]))
        document.details.append("HTML removed")
    sample = document.sample
    document.kind = "tokenised" if options.format == "tokenised" else "raw"
    if options.format not in ("raw", "tokenised"):
        document.columns = joined_columns(sample, is_expected=options.format == "tagged")
        if options.format == "tagged" or FIELD_MARK in sample or document.columns or is_tagged(sample):
            document.kind = "tagged"
    width = plain.wrapped_width(sample) if options.join_lines is None else None
    if options.join_lines or width:
        document.texts = plain.unwrapped(document.texts, width)
        document.details.append("wrapped lines joined")
        if document.kind == "tagged" and options.sentences:  # a tagger's lines were its sentences
            document.texts = plain.with_tagged_sentences(document.texts)
    if document.kind == "raw" and options.join_lines is not False:
        document.texts = plain.with_broken_words_marked(document.texts)
    document.format = document.kind if document.format == "raw" else document.format
