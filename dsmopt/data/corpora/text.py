"""Reading raw, tokenised and word_TAG text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

import numpy as np

from dsmopt.data.corpora.chunks import ChunkTable, expand
from dsmopt.data.corpora.corpus import BREAK, RESERVED, Corpus
from dsmopt.data.corpora.options import CountOptions
from dsmopt.data.corpora.tokens import SENTENCE_END, Tokeniser
from dsmopt.errors import DsmoptError

_LONGEST_CHUNK = 1 << 26
_LARGE_BYTES = 1 << 25


def read_text(files: Iterable[Iterable[str]], options: CountOptions) -> Corpus:
    """The corpus in these files, each given as blocks of text."""
    assert options.format and options.language
    table = ChunkTable(newlines_in_break=2 if options.join_lines else 1)
    blocks = list(_gathered(table.number(text) for file in files for text in _whole_chunks(file)))

    # A tagger has already put each sentence on a line.
    sentences = options.sentences and (options.format != "tagged" or options.join_lines)
    split = getattr(Tokeniser(options.language, sentences), options.format)
    numbers = defaultdict(count(RESERVED).__next__, {SENTENCE_END: BREAK})
    types, starts = [BREAK], [0, 1]
    for chunk in table.chunks()[1:]:
        types += map(numbers.__getitem__, split(chunk))
        starts.append(len(types))
    tokens = _expanded(blocks, np.array(starts), np.array(types, np.int32))

    names = [""] * (RESERVED - 1) + list(numbers)
    if options.format != "tagged":
        return Corpus(tokens, names)
    return Corpus(tokens, [name.partition(" ")[0] for name in names], [name.partition(" ")[2] for name in names])


def _whole_chunks(blocks: Iterable[str]) -> Iterator[bytes]:
    """The blocks, cut again so that neither a chunk nor the space after it is split. A break follows the last."""
    rest = b""
    for block in blocks:
        text = rest + block.encode()
        end = len(text.rstrip())
        cut = max(text.rfind(space, 0, end) for space in (b" ", b"\n", b"\t")) + 1
        yield text[:cut]
        rest = text[cut:]
        if len(rest) > _LONGEST_CHUNK:
            raise DsmoptError("The corpus runs on for 64 MB without a space or a line end. Split it into words first.")
    yield rest + b"\n\n"


def _gathered(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """The blocks, joined into ones so large that freeing them returns their memory to the system."""
    waiting, size = [np.empty(0, np.int32)], 0
    for block in blocks:
        if size > _LARGE_BYTES:
            yield np.concatenate(waiting)
            waiting, size = [], 0
        waiting.append(block)
        size += block.nbytes
    yield np.concatenate(waiting)


def _expanded(blocks: list[np.ndarray], starts: np.ndarray, types: np.ndarray) -> np.ndarray:
    lengths = np.diff(starts).astype(np.int32)
    tokens = np.empty(1 + sum(int(lengths[block].sum()) for block in blocks), np.int32)
    tokens[0], written = BREAK, 1
    blocks.reverse()
    while blocks:  # each is freed as the tokens fill, so the corpus is not held twice
        written = expand(blocks.pop(), starts, types, tokens, written)
    return tokens
