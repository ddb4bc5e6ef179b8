"""Files with one token on each line, as CWB, Sketch Engine, TreeTagger and the CoNLL shared tasks write them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

from dsmopt.data.corpora.formats.columns import columns_of, is_number, share
from dsmopt.data.corpora.formats.markup import INLINE
from dsmopt.data.corpora.formats.plain import lacks_spaces
from dsmopt.data.corpora.formats.reading import NotACorpusError, Reader, Reading
from dsmopt.data.corpora.streams import whole_lines
from dsmopt.data.words.tokens import Columns, is_punctuation

_SAMPLE_LINES = 400
_STRUCTURE = re.compile(r"</?[A-Za-z_?!][^\t]*>\s*")
_REMARK = re.compile(r"-DOCSTART-.*|# ?[^\W\d][^\t]*")
_REMARKS = re.compile(r"\n(?:-DOCSTART-.*|# [^\t\n]*[ =][^\t\n]*|#\w[^\t\n]* [^\t\n]*(?:=|\())[^\t\n]*(?=\n)")
_INLINE_TAGS = re.compile(rf"\n</?(?:{'|'.join(sorted(INLINE - {'u', 'title'}))})(?: [^\n]*|/)?>(?=\n)")
_QUOTED_ROW = re.compile(r'.{0,200}"\t"')
_HEADER_NAMES = {"word", "form", "token", "wordform"}
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&"}


def vertical_reading(start: str, file: str, is_expected: bool) -> Reading | None:
    """None if the lines are not tokens of running text, as those of ratings and frequency lists are not."""
    sample = start.strip().split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    is_quoted = share(_QUOTED_ROW.match, [line for line in sample if line.strip()]) > 0.9  # as R writes tables
    sample = [line.replace('"', "") for line in sample] if is_quoted else sample
    body = [line for line in sample if line.strip() and not _STRUCTURE.fullmatch(line) and not _REMARK.fullmatch(line)]
    if len(body) < (1 if is_expected else 2) or share(lambda line: re.search("</|/>", line), body) > 0.2:
        return None
    separator = "\t" if share(lambda line: "\t" in line.strip(), body) > 0.5 else " "
    rows = [line.rstrip(" ").split("\t") if separator == "\t" else line.split() for line in body]
    [(width, rows_of_width)] = Counter(map(len, rows)).most_common(1)
    if rows_of_width < 0.85 * len(rows) and not is_expected:
        return None
    has_header = width > 1 and not _HEADER_NAMES.isdisjoint(field.lower() for field in rows[0]) and _is_header(rows[0])
    rows = [[field.strip() for field in row] for row in rows[has_header:] if len(row) == width]
    columns = columns_of(rows, separator) if rows else None
    if columns is None:
        return None
    forms = [row[columns.form] for row in rows]
    if share(lambda form: " " in form, forms) > 0.4 or share(lambda form: form.count(" ") > 2, forms) > 0.05:
        return None
    if not is_expected and not _is_running_text(sample, rows, forms, columns, file):
        return None
    has_sentences = any(not line.strip() or re.match(r"</?s(ent\w*|eg)?[ >]", line) for line in sample)
    read: Reader = partial(_read, columns=columns, has_header=has_header, stops_end_sentences=not has_sentences)
    if is_quoted:
        read = partial(_without_quotes, read)
    names = {"word": columns.form, "tag": columns.tag, "lemma": columns.lemma}
    details = tuple(f"{name} in column {at + 1}" for name, at in names.items() if at is not None and width > 1)
    return Reading("vertical", read, "tagged" if _is_annotated(columns) else "tokenised", details=details)


def _is_header(row: list[str]) -> bool:
    return any(re.fullmatch(r"(?i)[ux]?pos(tag)?|tag|lemma", field) for field in row)


def _is_annotated(columns: Columns) -> bool:
    return columns.tag is not None or columns.lemma is not None


def _is_running_text(sample: list[str], rows: list[list[str]], forms: list[str], columns: Columns, file: str) -> bool:
    has_punctuation = share(lambda form: form in ".,!?।。" and form, forms) > 0.015
    has_structure = any(map(_STRUCTURE.fullmatch, sample))
    if columns.width == 1:
        if share(re.compile(r"\w[,;|!?]|\w\.$|[_/][A-Z]").search, forms) > 0.3 or lacks_spaces("\n".join(forms)):
            return False  # rows of a table, tagged words, or whole sentences
        repeats = len(forms) >= 100 and len(set(forms)) < 0.85 * len(forms)
        in_sentences = sum(not line.strip() for line in sample) in range(1, len(forms) // 2)
        if has_punctuation or has_structure or repeats or in_sentences:
            return True
        raise NotACorpusError(
            f"{file} is a list of words, not running text. If it is text with one token on each line, give the "
            "format as vertical."
        )
    if columns.separator == " " and (columns.tag is None or share(str.isupper, forms) > 0.5):
        is_labelled = share(lambda row: re.fullmatch(r"O|[BI]-\S+", row), [row[-1] for row in rows]) > 0.9
        return is_labelled and (has_punctuation or has_structure)
    if columns.separator == " " and not (has_punctuation or has_structure or "" in sample):
        return False
    has_numbers = any(share(is_number, [row[at] for row in rows]) > 0.9 for at in range(columns.width))
    # Counts as triples repeat their words and have punctuation among them, too.
    could_be_triples = has_numbers and columns.width == 3 and columns.tag is None and "" not in sample
    is_punctuated = has_punctuation and share(is_punctuation, forms) < 0.6 and len(set(forms)) < len(forms)
    if has_structure or (is_punctuated and not could_be_triples):
        return True
    is_numbered = columns.form > 0 and [row[columns.form - 1] for row in rows[:2]] in (["0", "1"], ["1", "2"])
    return columns.tag is not None and (not has_numbers or (is_numbered and has_punctuation))


def _without_quotes(read: Reader, blocks: Iterable[str]) -> Iterator[str]:
    return read(block.replace('"', "") for block in blocks)


def _read(blocks: Iterable[str], columns: Columns, has_header: bool, stops_end_sentences: bool) -> Iterator[str]:
    from dsmopt.data.corpora.formats.token_lines import joined_tokens  # telling a format needs no compiler

    for block in whole_lines(blocks):
        if has_header:
            block, has_header = re.sub(r"(?im)^.*\b(word|form|token|wordform)\b.*\n", "", block, count=1), False
        block = _INLINE_TAGS.sub("", "\n" + block)
        if "\n#" in block or "\n-DOC" in block:
            block = _REMARKS.sub("\n", block)
        text = joined_tokens(block[1:], columns, _is_annotated(columns), stops_end_sentences)
        if "&" in text:
            for entity, character in _ENTITIES.items():
                text = text.replace(entity, character)
        yield text
