"""Lines of text, and what may be in their way: labels, stray HTML, wrapping and broken words."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

import regex

from dsmopt.data.corpora.formats.columns import is_number, share
from dsmopt.data.corpora.formats.fields import word_count
from dsmopt.data.corpora.formats.reading import DOCUMENT_END, PARAGRAPH_END, Document
from dsmopt.data.corpora.streams import whole_lines
from dsmopt.data.words.tokens import BROKEN

_SAMPLE_LINES = 200
_MANY_LINES = 10  # so many do not start alike by chance
HYPHENS = "-‐⸗¬\N{SOFT HYPHEN}"
_NUMBER = r"[ \t]*[(\[]?(\d+)(?:[.):\]]?[ \t]+|\t)"
_SPEAKER = r"(?:[(\[]?\d+:\d[\d:.]*[)\]]?[ \t]+)?\*?([^\W\d][\w.'-]{0,20}(?: [\w.'-]{1,20}){0,2}):[ \t]+"
_NUMBERED_LINE, _TURN = re.compile(_NUMBER), re.compile(_SPEAKER)
_LABELS = {
    "numbered": (re.compile(f"\n{_NUMBER}"), DOCUMENT_END),
    "transcript": (re.compile(f"\n{_SPEAKER}"), PARAGRAPH_END),
    "wikiextractor": (re.compile(r"\n(?:<doc\b.*>|</doc>)[ \t]*(?=\n)"), DOCUMENT_END),
}
_DOC_START = re.compile(r"\s*<doc\b[^>\n]*\b(id|url|title)=.*>[ \t]*\n\s*[^<\s]")
_PROSE = re.compile(r"(?: [a-z]++,?){8} ")
_BROKEN_WORD = re.compile(rf"\n(?<=[^\W\d_][{HYPHENS}]\n)[ \t]*(?=[^\W_])")  # a leading newline is quick to find
_BREAKING_TAGS = re.compile(r"</?(?:br|p|div|li|[uo]l|h[1-6r]|t[rdh]|table|blockquote|s|doc)(?:\s[^<>\n]*)?/?>", re.I)
_INLINE_TAGS = re.compile(r"</?(?:a|b|i|u|em|strong|span|font|su[bp]|img|code|small)(?:\s[^<>\n]*)?/?>", re.I)
_ENTITIES = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d+|#x[\da-fA-F]+);")
_CHARACTERS_PER_STRAY_TAG = 4000
_ENDS_SENTENCE = re.compile(r"""[.!?…:।؟]["'”’»)\]]*$""")
_STOP_WITHIN = re.compile(r"""[.!?…।؟]["'”’»)\]]* +\S""")
_TAGGED_STOP = re.compile(r"( [.!?…]+[_/|]\S+) ")
_WIDTHS = range(20, 141)
_FULL = 0.85  # people, and some programs, end a line a little before they must
_FROM_THAI_ON = re.compile("[\u0e00-\u1fff\u2e80-\U0003ffff]")
_UNSPACED = {  # with the mean length of a run between spaces that no segmented text reaches
    regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]"): 4,
    regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"): 12,
}


def first_lines(text: str) -> list[str]:
    return [line for line in text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]


def _ends_sentence(line: str) -> bool:
    return bool(_ENDS_SENTENCE.search(line.rstrip()[-8:]))


def is_prose(start: str) -> bool:
    """Return whether the first lines have sentences. This spares most files the slower tests."""
    first = _PROSE.search(start, 0, 2000) if "\t" not in start[:2000] else None
    return bool(first and (len(start) < 1000 or _PROSE.search(start, first.end(), 2000)))


def has_vector_header(start: bytes) -> bool:
    """Return whether the first line is word2vec's. The first of some sequences of ids may look the same."""
    return bool(re.match(rb"\d+ \d+\r?\n", start)) and not re.fullmatch(rb"[\d\s]*", start)


def are_ids(start: str) -> bool:
    """Return whether the lines are walks or baskets: whole numbers that recur, too many for triples, and few 0s."""
    if not re.fullmatch(r"[\d\s,]*", start[:20_000]):
        return False
    rows = [line.replace(",", " ").split() for line in first_lines(start)]
    ids = [each for row in rows for each in row]
    return (
        share(lambda row: len(row) == 3, rows) < 0.9 and len(ids) > 2 * len(rows) > 2 and ids.count("0") < len(ids) / 4
    )


def is_transcript(start: str) -> bool:
    """Return whether most lines start with who speaks. A glossary's headwords do not recur."""
    sample = [line for line in first_lines(start[:20_000]) if not line[0].isspace()]
    turns = [match for line in sample if ":" in line[:80] and (match := _TURN.match(line))]
    if len(turns) < max(2, 0.6 * len(sample)) or any("\t" in turn.string[turn.end() :].strip() for turn in turns):
        return False
    speakers = len({turn[1] for turn in turns})
    take_turns = 2 * speakers <= len(turns) and (speakers > 1 or len(turns) >= _MANY_LINES)  # `Note:` twice is no talk
    return take_turns or all("\t" in turn[0] for turn in turns)


def is_table_of_numbers(start: str) -> bool:
    """Vectors, counts, ratings and frequency lists: each line has a number, and few words or mostly numbers."""

    def is_row(line: str) -> bool:
        fields = re.findall(r'(?:[A-Z]:\d|[^\s,;:|"])+', line[:2000])
        numbers = sum(map(is_number, fields))
        if not numbers:
            return False
        is_a_field = is_number(fields[0]) or is_number(fields[-1]) or " " not in line.strip()
        return 2 * numbers >= len(fields) or (len(fields) - numbers <= 4 and is_a_field and not _ends_sentence(line))

    rows = [line for line in first_lines(start) if not line.startswith(("#", "%", "!"))]
    return share(is_row, rows[1:] if len(rows) > 2 else rows) > 0.8 and not re.match(r".*\b(?i:text)\b", start)


def is_numbered(start: str) -> bool:
    """As in the Leipzig corpora. Before a space, only numbers that count up are not the sentences' own."""
    if not _NUMBERED_LINE.match(start.lstrip("\n")):
        return False
    sample = first_lines(start)
    numbered = [
        match for line in sample if (match := _NUMBERED_LINE.match(line)) and "\t" not in line[match.end() :].strip()
    ]
    if len(numbered) < max(2, 0.9 * len(sample)):
        return False
    if share(lambda line: word_count(line) >= 3 or _ends_sentence(line), sample) < 0.5:
        return False
    if all("\t" in match[0] for match in numbered):
        return True
    steps = [int(later[1][:18]) - int(earlier[1][:18]) for earlier, later in pairwise(numbered)]
    # A few bare numbers may count up by chance, as in `1990 was dry` and `1 cup of flour`.
    are_marked = not any(match[0].strip().isdecimal() for match in numbered)
    start_a_list = int(numbered[0][1][:18]) <= 1 and all(
        match.string[match.end() :][:1].isupper() for match in numbered
    )
    return steps.count(1) >= 0.8 * len(steps) and (are_marked or start_a_list or len(numbered) >= _MANY_LINES)


def labelled_document(blocks: Iterable[str], file: str, format: str) -> Document:
    """Return the text without the numbers of its lines, its speakers or its `<doc>` lines."""
    label, mark = _LABELS[format]
    return Document(file, format, (label.sub(mark, "\n" + block)[1:] for block in whole_lines(blocks)))


def is_wikiextractor(start: str) -> bool:
    return bool(_DOC_START.match(start)) and not re.search(r"\n<(?:text|p|title)>", start, re.I)


def has_stray_html(text: str) -> bool:
    """Scraped text, such as reviews with `<br />`, rather than text that happens to mention a tag."""
    found = sum(len(pattern.findall(text)) for pattern in (_BREAKING_TAGS, _INLINE_TAGS, _ENTITIES))
    return found > len(text) / _CHARACTERS_PER_STRAY_TAG


def without_html(texts: Iterable[str]) -> Iterator[str]:
    def characters(text: str) -> str:
        return _ENTITIES.sub(lambda entity: html.unescape(entity[0]), text)

    for text in whole_lines(texts):  # escaped markup is markup too, and may have been escaped twice
        yield characters(_INLINE_TAGS.sub("", _BREAKING_TAGS.sub("\n", characters(text))))


def wrapped_width(text: str) -> int | None:
    """The width at which the text was wrapped; None if its lines end where its sentences or paragraphs do."""
    sample = [line.rstrip() for line in text.split("\n", 5 * _SAMPLE_LINES)[: 5 * _SAMPLE_LINES]]
    pairs = [(line, following) for line, following in pairwise(sample) if line and following]
    if len(pairs) < 2:
        return None
    width = sorted(len(line) for line, _ in pairs)[int(0.95 * len(pairs))]
    unfinished = [(line, following) for line, following in pairs if not _ends_sentence(line)]
    # Short lines before a new start are headings and tables of contents, which wrapped books have too.
    unfinished = [(line, after) for line, after in unfinished if 2 * len(line) > width or after.lstrip()[0].islower()]
    if width not in _WIDTHS or len(unfinished) < max(2, len(pairs) / 4):
        return None
    if share(lambda after: not after.lstrip()[0].isupper(), [after for _, after in unfinished]) < 0.4:
        return None
    if sum(len(_STOP_WITHIN.findall(line)) for line in sample) >= max(1, len(unfinished) / 8):
        full = sum(not _has_room(line, following, _FULL * width) for line, following in unfinished)
        return width if full >= 0.7 * len(unfinished) else None
    # With no sentences to go by, only lines that are all as full as they can be show wrapping.
    is_exact = not any(_has_room(line, following, width) for line, following in unfinished)
    is_varied = len({len(line.split()) for line, _ in unfinished}) > 1
    is_cased = text != text.lower()
    return width if is_exact and is_varied and (is_cased or len(unfinished) >= 10) else None


def _has_room(line: str, following: str, width: float) -> bool:
    return len(line) + 1 + len(following.split(None, 1)[0]) <= width


def unwrapped(texts: Iterable[str], width: int | None) -> Iterator[str]:
    """Yield the lines joined up to an empty one. With a width, a short line before a new start ends too."""

    def joint(line: str, following: str) -> str:
        if not following or not line or (line[-1] in HYPHENS and line[-2:-1].isalpha()):
            return "\n"
        is_heading = width and len(line) < width and _has_room(line, following, _FULL * width)
        return "\n" if is_heading and not following.lstrip()[0].islower() else " "

    before = ""
    for block in whole_lines(texts):
        pieces: list[str] = []
        for line in block[:-1].split("\n"):
            stripped = line.rstrip()
            pieces += (joint(before, stripped), stripped or line)
            before = stripped
        yield "".join(pieces)


def with_broken_words_marked(texts: Iterable[str]) -> Iterator[str]:
    """Yield the text with BROKEN for each end of a line that a hyphen stands before."""
    waiting = ""
    for text in whole_lines(texts):
        text, waiting = _BROKEN_WORD.sub(BROKEN, waiting + text), ""
        if text[-2:-1] in HYPHENS:  # the word may go on in the next block
            text, waiting = text[:-3], text[-3:]
        yield text
    yield waiting


def with_tagged_sentences(texts: Iterable[str]) -> Iterator[str]:
    """Tagged text whose lines were joined gets a line for each sentence again."""
    return (_TAGGED_STOP.sub("\\1\n", f" {text}") for text in texts)


def lacks_spaces(text: str) -> bool:
    """Whether the text is in a script that does not mark where words end, and has not been segmented."""
    sample = text[:2000]
    if sample.isascii() or not _FROM_THAI_ON.search(sample):
        return False
    for script, longest in _UNSPACED.items():
        if not script.search(sample):
            continue
        runs = [length for run in sample.split() if (length := len(script.findall(run)))]
        if sum(runs) > max(longest * len(runs), len(sample) / 3):
            return True
    return False
