"""Turning raw, tokenised and tagged text into numbers.

One pass numbers the whitespace-separated chunks. Python splits each distinct chunk into tokens only once, and that is
the part that workers share. Types are numbered in the order of the text, so the workers' number changes nothing.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from dsmopt.data.corpora.chunks import END, ChunkTable, expand, with_room
from dsmopt.data.corpora.corpus import BREAK, RESERVED, Corpus, TokenSpool
from dsmopt.data.corpora.workers import Workers
from dsmopt.data.words.languages import lower_case
from dsmopt.data.words.tokens import FIELD_MARK, INNER_SPACE, Tokeniser
from dsmopt.errors import DsmoptError
from dsmopt.runtime.memory import require_memory

BLOCK_CHARACTERS = 1 << 22
_COLOUR_CODE = re.compile(rb"\x1b\[[\d;]*[mK]")  # as logs of a terminal have
_LONGEST_CHUNK = 1 << 26
_BYTES_PER_TYPE = 300  # its strings, and its place in the dictionaries that lemmatise and rank it


def whole_chunks(texts: Iterable[str]) -> Iterator[bytes]:
    """The texts in large blocks, cut so that neither a chunk nor the space after it is split."""
    waiting, size, rest = [], 0, b""
    for text in texts:
        waiting.append(text)
        size += len(text)
        if size < BLOCK_CHARACTERS:
            continue
        block = rest + _encoded(waiting)
        end = len(block.rstrip())
        cut = max(block.rfind(space, 0, end) for space in (b" ", b"\n", b"\t")) + 1
        yield block[:cut]
        waiting, size, rest = [], 0, block[cut:]
        if len(rest) > _LONGEST_CHUNK:
            raise DsmoptError("The corpus runs on for 64 MB without a space or a line end. Split it into words first.")
    yield rest + _encoded(waiting) + b"\n"


def _encoded(texts: list[str]) -> bytes:
    text = "".join(texts).encode(errors="ignore")  # JSON can hold half of an emoji, which UTF-8 cannot
    return _COLOUR_CODE.sub(b"", text) if b"\x1b" in text else text


def read_text(blocks: Iterator[bytes], tokeniser: Tokeniser, workers: Workers) -> tuple[Corpus, np.ndarray]:
    """Return the corpus in these blocks of whole chunks, and the position after each end of a document."""
    tokens, ends, lines = _tokens_and_types(blocks, tokeniser, workers)
    require_memory(_BYTES_PER_TYPE * lines.count(b"\n"), "The corpus's vocabulary", "Count a part of the corpus.")
    names = [""] * RESERVED + lines.decode().replace(INNER_SPACE, " ").split("\n")[:-1]
    language, starts = tokeniser.language, document_starts(ends, len(tokens))
    if tokeniser.kind != "tagged":
        return Corpus(tokens, names, in_lower_case(names, language), document_starts=starts), ends
    names[:RESERVED] = [2 * FIELD_MARK] * RESERVED
    spellings, tags, lemmas = map(list, zip(*(name.split(FIELD_MARK) for name in names), strict=True))
    corpus = Corpus(tokens, spellings, in_lower_case(spellings, language), document_starts=starts)
    corpus.tags = tags if any(tags) else None
    corpus.lemmas = in_lower_case(lemmas, language) if any(lemmas) else None
    return corpus, ends


def document_starts(ends: np.ndarray, tokens: int) -> np.ndarray:
    """Return the starts of the documents that have tokens."""
    starts = np.union1d([1], ends)
    return starts[starts < tokens]


def in_lower_case(words: list[str], language: str) -> list[str]:
    return [word if word.islower() else lower_case(word, language) for word in words]  # most need no second string


def _tokens_and_types(
    blocks: Iterator[bytes], tokeniser: Tokeniser, workers: Workers
) -> tuple[np.ndarray, np.ndarray, bytes]:
    """Return the tokens, the ends of documents, and the types on a line each. The tables are freed on return."""
    chunks, types, spool = ChunkTable(), _TypesOfChunks(), TokenSpool()
    numbered: deque[np.ndarray] = deque()  # blocks whose new chunks are still being split

    def new_chunks() -> Iterator[bytes]:
        for block in workers.ahead(blocks):
            known = len(chunks)
            numbered.append(chunks.number(block))
            yield chunks.lines_from(known)

    ends = []
    for split in workers.map(tokeniser.split_lines, workers.ahead(new_chunks())):
        types.add(split)
        tokens, ends_in_block = types.tokens_of(numbered.popleft(), spool.last)
        ends.append(spool.size + ends_in_block)
        spool.append(tokens)
    return spool.tokens(), np.concatenate(ends), types.table.lines_from(RESERVED)


class _TypesOfChunks:
    """The types of each chunk's tokens."""

    def __init__(self) -> None:
        self.table = ChunkTable()
        self._types, self._starts = np.array([BREAK], np.int32), np.array([0, 1, 1], np.int32)
        self._chunks = 2

    def add(self, split: bytes) -> None:
        """Take in the next chunks, as `Tokeniser.split_lines` gives them."""
        numbers = self.table.number(split)
        ends = np.flatnonzero(numbers == END)
        types, first = np.delete(numbers, ends), int(self._starts[self._chunks])
        self._types = with_room(self._types, first + len(types))
        self._types[first : first + len(types)] = types
        self._starts = with_room(self._starts, self._chunks + len(ends) + 1)
        self._starts[self._chunks + 1 : self._chunks + len(ends) + 1] = first + ends - np.arange(len(ends))
        self._chunks += len(ends)

    def tokens_of(self, chunks: np.ndarray, last: int) -> tuple[np.ndarray, np.ndarray]:
        return expand(chunks, self._starts, self._types, last)
