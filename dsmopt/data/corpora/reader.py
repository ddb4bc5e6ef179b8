"""From documents to a `Corpus`, in an order that depends on their text alone."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from zlib import crc32

import numpy as np

from dsmopt.data.corpora.corpus import BREAK, RESERVED, Corpus, TokenSpool, release_pages
from dsmopt.data.corpora.documents import Documents
from dsmopt.data.corpora.formats.reading import DOCUMENT_END, PARAGRAPH_END
from dsmopt.data.corpora.hyphens import mend_broken_words
from dsmopt.data.corpora.summary import CorpusSummary
from dsmopt.data.corpora.text import read_text, whole_chunks
from dsmopt.data.corpora.treebank import read_treebank
from dsmopt.data.corpora.workers import Workers
from dsmopt.data.words.languages import has_stop_list
from dsmopt.data.words.lemmas import has_lemmas
from dsmopt.data.words.tokens import RECORD_MARK, is_punctuation
from dsmopt.runtime.jit import compiled

_COMMONEST = 15
_LONGEST_SENTENCE_SHOWN = 30
_TOKENS_AT_ONCE = 1 << 22


def read_documents(documents: Documents, workers: Workers, advance: Callable[[int], None] | None = None) -> Corpus:
    """Return the corpus as numbers, with only such lemmas as the input gives. `advance` hears of bytes read."""
    tokeniser, options = documents.tokeniser, documents.options
    if tokeniser.kind == "conllu":
        files = ((document.name, document.texts) for document in documents.read(advance))
        corpus, file_ends = read_treebank(files, tokeniser.language, with_arcs=options.contexts == "dependency")
    else:
        marks: list[int] = []
        corpus, ends = read_text(whole_chunks(_texts(documents, advance, marks)), tokeniser, workers)
        file_ends = ends[np.cumsum(marks) - 1]
    corpus.language, corpus.as_given = tokeniser.language, tokeniser.kind == "given"
    if corpus.as_given and not documents.lemmatises:
        corpus.forms = corpus.spellings
    if tokeniser.kind == "raw":
        mend_broken_words(corpus)
    corpus.summary = _summary(corpus, documents)
    return _in_order_of_content(corpus, file_ends) if len(file_ends) > 1 else corpus


def _texts(documents: Documents, advance: Callable[[int], None] | None, marks: list[int]) -> Iterator[str]:
    """Yield all the text. `marks` gains, for each file, how many ends of documents it has."""
    for document in documents.read(advance):
        marks.append(1)
        is_plain = document.format == document.kind
        is_lone = is_plain and len(documents.files) == 1 and document.name == str(documents.files[0])
        for text in document.texts:
            text = text.replace(PARAGRAPH_END, DOCUMENT_END) if is_lone else text
            marks[-1] += text.count(RECORD_MARK)
            yield text
        yield DOCUMENT_END


def _summary(corpus: Corpus, documents: Documents) -> CorpusSummary:
    frequencies = corpus.frequencies()
    enough = min(20 * _COMMONEST, len(frequencies))
    words: Counter[str] = Counter()
    for number in np.argpartition(-frequencies, enough - 1)[:enough].tolist():
        words[corpus.forms[number]] += int(frequencies[number])
    ranked = sorted((word for word in +words if not is_punctuation(word)), key=lambda word: (-words[word], word))
    return CorpusSummary(
        documents.format,
        corpus.language,
        documents.lemmatises and (has_lemmas(corpus.language) or corpus.lemmas is not None),
        has_stop_list(corpus.language),
        _first_sentence(corpus),
        ranked[:_COMMONEST],
        int(frequencies.sum()),
        documents.left_out,
    )


def _first_sentence(corpus: Corpus) -> list[str]:
    """Return its tokens with their tags. A title of a word or two is passed over, as it shows little."""
    start = corpus.tokens[: 10 * _LONGEST_SENTENCE_SHOWN]
    sentences = [part[1:].tolist() for part in np.split(start, np.flatnonzero(start == BREAK))[1:6]]
    shown = next((tokens for tokens in sentences if len(tokens) > 2), max(sentences, key=len))
    tags = corpus.tags or [""] * (max(shown, default=0) + 1)
    return ["/".join(filter(None, [corpus.spellings[at], tags[at]])) for at in shown[:_LONGEST_SENTENCE_SHOWN]]


def _in_order_of_content(corpus: Corpus, file_ends: np.ndarray) -> Corpus:
    """Return the corpus with its files sorted by a hash of their words, and its types numbered in the new order.

    Subsampling goes by position, so a folder and its archives would otherwise give different counts.
    """
    starts = np.concatenate([[1], file_ends[:-1]])
    of_type = np.fromiter((crc32(word.encode()) for word in corpus.spellings), np.uint64, len(corpus.spellings))
    order = np.argsort(_hashes(corpus.tokens, of_type, starts, file_ends), kind="stable")
    shifts = np.empty_like(starts)
    spool, numbers, used = TokenSpool(), np.zeros(len(of_type), np.int32), RESERVED
    for file in order.tolist():
        shifts[file] = spool.size - starts[file]
        for start in range(starts[file], file_ends[file], _TOKENS_AT_ONCE):
            tokens = corpus.tokens[start : min(start + _TOKENS_AT_ONCE, file_ends[file])].copy()
            used = _renumber(tokens, numbers, used)
            spool.append(tokens)
            if spool.size % _TOKENS_AT_ONCE < len(tokens):
                release_pages(corpus.tokens)

    def moved(positions: np.ndarray) -> np.ndarray:
        return positions + shifts[np.searchsorted(file_ends, positions, side="right")]

    def renumbered(names: list[str] | None) -> list[str] | None:
        return names and [names[number] for number in old_numbers]

    old_numbers = [*range(RESERVED), *np.argsort(numbers)[len(numbers) - used + RESERVED :].tolist()]
    if corpus.arcs is not None:
        corpus.arcs = np.column_stack([moved(corpus.arcs[:, :2]), corpus.arcs[:, 2]])
    names = {name: renumbered(getattr(corpus, name)) for name in ("spellings", "forms", "tags", "lemmas")}
    return replace(corpus, tokens=spool.tokens(), document_starts=np.sort(moved(corpus.document_starts)), **names)  # type: ignore[arg-type]


@compiled()
def _hashes(tokens: np.ndarray, of_type: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    hashes = np.zeros(len(starts), np.uint64)
    for file in range(len(starts)):
        for token in tokens[starts[file] : ends[file]]:
            hashes[file] = (hashes[file] ^ of_type[token]) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
    return hashes


@compiled()
def _renumber(tokens: np.ndarray, numbers: np.ndarray, used: int) -> int:
    for place, token in enumerate(tokens):
        if token >= RESERVED:
            if not numbers[token]:
                numbers[token] = used
                used += 1
            tokens[place] = numbers[token]
    return used
