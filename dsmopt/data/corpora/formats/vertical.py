"""Files with one token on each line, as CWB, Sketch Engine, TreeTagger and the CoNLL shared tasks write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from dsmopt.data.corpora.formats.columns import columns_of, is_number, share
from dsmopt.data.corpora.formats.markup import INLINE
from dsmopt.data.corpora.formats.plain import lacks_spaces
from dsmopt.data.corpora.formats.reading import DOCUMENT_END, Document, NotACorpusError
from dsmopt.data.corpora.streams import whole_lines
from dsmopt.data.tables import titles
from dsmopt.data.tables.cells import usual_width
from dsmopt.data.words.tokens import Columns, is_punctuation

_SAMPLE_LINES = 400
_LEAST_RAGGED_WIDTH = 5
_STRUCTURE = re.compile(r"</?[A-Za-z_?!][^\t]*>\s*")
_REMARK = re.compile(r"-DOCSTART-.*|# ?[^\W\d][^\t]*")
_REMARKS = re.compile(r"\n(?:-DOCSTART-.*|# [^\t\n]*[ =][^\t\n]*|#\w[^\t\n]* [^\t\n]*(?:=|\())[^\t\n]*(?=\n)")
_INLINE_TAGS = re.compile(rf"\n</?(?:{'|'.join(sorted(INLINE - {'u', 'title'}))})(?: [^\n]*|/)?>(?=\n)")
_ALL_BUT_SENTENCES = re.compile(r"\n<(?!/?(?:s|sent\w*|p|u|head|text|doc)[ >])/?[A-Za-z][^\t\n]*>(?=\n)")
_END_OF_DOCUMENT = re.compile(r"\n</(?:text|doc)>(?=\n)")
_QUOTED_ROW = re.compile(r'.{0,200}"\t"')
_HEADER = re.compile(r"(?im)^.*\b(word|form|token|wordform)\b.*\n")
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&"}


@dataclass
class _Start:
    """The first lines of a file, and the rows among them that could be tokens."""

    lines: list[str]
    rows: list[list[str]]
    columns: Columns
    has_header: bool
    is_quoted: bool

    def __post_init__(self) -> None:
        self.forms = [row[self.columns.form] for row in self.rows]
        self.has_punctuation = share(lambda form: form in ".,!?।。" and form, self.forms) > 0.015
        self.has_structure = any(map(_STRUCTURE.fullmatch, self.lines))
        self.is_annotated = self.columns.tag is not None or self.columns.lemma is not None


def vertical_document(text: str, blocks: Iterator[str], file: str, is_expected: bool) -> Document | None:
    """Return None if the lines are not tokens of running text, as those of ratings and frequency lists are not."""
    start = _start(text, is_expected)
    if start is None or not (is_expected or _is_running_text(start, file)):
        return None
    columns = start.columns
    places = {"word": columns.form, "tag": columns.tag, "lemma": columns.lemma}
    details = [f"{name} in column {at + 1}" for name, at in places.items() if at is not None and columns.width > 1]
    return Document(file, "vertical", _texts(blocks, start), "tagged" if start.is_annotated else "tokenised", details)


def _start(text: str, is_expected: bool) -> _Start | None:
    lines = text.strip().split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    is_quoted = share(_QUOTED_ROW.match, list(filter(str.strip, lines))) > 0.9  # as R writes tables
    lines = [line.replace('"', "") for line in lines] if is_quoted else lines
    body = [line for line in lines if not _STRUCTURE.fullmatch(line) and not _REMARK.fullmatch(line)]
    filled = list(filter(str.strip, body))
    if len(filled) < (1 if is_expected else 2) or share(re.compile("</|/>").search, filled) > 0.2:
        return None
    separator = "\t" if share(lambda line: "\t" in line.strip(), filled) > 0.5 else " "
    rows = _even_rows([_fields(line, separator) for line in body], is_expected)
    has_header = bool(rows) and _is_header(rows[0])
    columns = columns_of(rows[has_header:], separator)
    if columns is None:
        return None
    start = _Start(lines, rows[has_header:], columns, has_header, is_quoted)
    spaces = [form.count(" ") for form in start.forms]
    return None if share(bool, spaces) > 0.4 or share(lambda count: count > 2, spaces) > 0.05 else start


def _fields(line: str, separator: str) -> list[str]:
    return [field.strip() for field in line.split("\t")] if separator == "\t" and line.strip() else line.split()


def _even_rows(rows: list[list[str]], is_expected: bool) -> list[list[str]]:
    """Return the rows of the usual width; none if too few have it. Empty rows end sentences."""
    filled = list(filter(None, rows))
    # Semantic roles add a column for each predicate, so each sentence has a width of its own.
    neighbours = [len(row) == len(following) for row, following in pairwise(rows) if row and following]
    narrowest = min(map(len, filled))
    if narrowest >= _LEAST_RAGGED_WIDTH and 2 * len(neighbours) >= len(filled) and all(neighbours):
        return [row[:narrowest] for row in filled]
    width = usual_width(filled)
    even = [row for row in filled if len(row) == width]
    return even if is_expected or len(even) >= 0.85 * len(filled) else []


def _is_header(row: list[str]) -> bool:
    names_a_word = any(field.lower() in ("word", "form", "token", "wordform") for field in row)
    return names_a_word and any(
        titles.TAG.search(field) or re.fullmatch("(?i)[ux]?postag|lemma", field) for field in row
    )


def _is_running_text(start: _Start, file: str) -> bool:
    if start.columns.width == 1:
        return _are_running_words(start, file)
    has_sentences = start.has_punctuation or start.has_structure
    if start.columns.separator == "\t":
        return _are_running_rows(start)
    if start.columns.tag is None or share(str.isupper, start.forms) > 0.5:
        return has_sentences and share(re.compile(r"O|[BI]-\S+").fullmatch, [row[-1] for row in start.rows]) > 0.9
    return (has_sentences or "" in start.lines) and _are_running_rows(start)


def _are_running_words(start: _Start, file: str) -> bool:
    forms = start.forms
    if share(re.compile(r"\w[,;|!?]|\w\.$|[_/][A-Z]").search, forms) > 0.3 or lacks_spaces("\n".join(forms)):
        return False  # rows of a table, tagged words, or whole sentences
    repeats = len(forms) >= 100 and len(set(forms)) < 0.85 * len(forms)
    in_sentences = sum(not line.strip() for line in start.lines) in range(1, len(forms) // 2)
    if start.has_punctuation or start.has_structure or repeats or in_sentences:
        return True
    raise NotACorpusError(
        f"{file} is a list of words, not running text. If it is text with one token on each line, give the format as "
        "vertical."
    )


def _are_running_rows(start: _Start) -> bool:
    """Return whether the rows are tokens. Counts as triples repeat their words and have punctuation, too."""
    rows, forms, columns = start.rows, start.forms, start.columns
    has_numbers = any(share(is_number, column) > 0.9 for column in zip(*rows, strict=True))
    if start.has_structure:
        return True
    if columns.tag is not None:
        is_numbered = columns.form > 0 and [row[columns.form - 1] for row in rows[:2]] in (["0", "1"], ["1", "2"])
        if not has_numbers or (is_numbered and start.has_punctuation):
            return True
    elif has_numbers and columns.width == 3 and "" not in start.lines:
        return False
    return start.has_punctuation and share(is_punctuation, forms) < 0.6 and len(set(forms)) < len(forms)


def _texts(blocks: Iterator[str], start: _Start) -> Iterator[str]:
    from dsmopt.data.corpora.formats.token_lines import joined_tokens  # telling a format needs no compiler

    marks_sentences = any(re.match(r"</?s(ent\w*)?[ >]", line) for line in start.lines)
    stops_end_sentences = not marks_sentences and all(line.strip() and "<seg" not in line for line in start.lines)
    for number, block in enumerate(whole_lines(blocks)):
        block = block.replace('"', "") if start.is_quoted else block
        block = _HEADER.sub("", block, count=1) if start.has_header and not number else block
        block = (_ALL_BUT_SENTENCES if marks_sentences else _INLINE_TAGS).sub("", "\n" + block)
        if "\n#" in block or "\n-DOC" in block:
            block = _REMARKS.sub("\n", block)
        first, *others = _END_OF_DOCUMENT.split(block)
        parts = [f"{part[1:]}\n" for part in (first, *others)]
        parts[-1] = parts[-1][:-1]  # the last sentence may go on
        text = DOCUMENT_END.join(
            [joined_tokens(part, start.columns, start.is_annotated, stops_end_sentences) for part in parts]
        )
        for entity, character in _ENTITIES.items() if "&" in text else ():
            text = text.replace(entity, character)
        yield text
