"""A model as other tools take it: a vector for each spelling, as they cannot lemmatise or ignore case."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dsmopt.data.words.languages import lower_case
from dsmopt.data.words.lemmas import Lemmatiser
from dsmopt.engine.stored import ModelRows, StoredRows
from dsmopt.engine.wordbook import Wordbook
from dsmopt.errors import DsmoptError, warn
from dsmopt.runtime.memory import require_memory

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

FEWER_WORDS = "Write fewer words, with --top."
_MOST_FEATURES_WRITTEN_DENSE = 5000
_WORDS_AT_ONCE = 25_000
_LARGEST = 1e18  # of a value whose square single precision holds
# Every further row crowds other tools' lists of neighbours, so capitals get one only where they are usual for the word
# (`Paris`), or common in the text (`The`).
_USUAL_SHARE = 0.25
_COMMON_SHARE_OF_TOKENS = 1e-5


class DenseTable(NamedTuple):
    """Words, and the row of each in a matrix of single precision. A lemma and its forms share one."""

    words: list[str]
    rows: list[int]
    matrix: np.ndarray

    def with_direction(self) -> "DenseTable":
        """Return it without the words whose vector is all zeros, for which other tools' cosines would be NaN."""
        is_kept = np.take(self.matrix.any(axis=1), self.rows).tolist()
        return DenseTable(list(compress(self.words, is_kept)), list(compress(self.rows, is_kept)), self.matrix)


def dense_table(model: ModelRows, words: list[str]) -> DenseTable:
    """Return the vectors of these known words."""
    if (features := model.features()) and len(features) > _MOST_FEATURES_WRITTEN_DENSE:
        raise DsmoptError(
            f"This model's vectors are sparse, with {len(features):,} features, and word2vec's are dense. "
            "Write .dsmopt or .npz instead, or take a configuration with SVD."
        )
    identities = list(zip(*(map(each.row, words) for each in model.wordbook.vocabularies), strict=True))
    word_of = dict(zip(identities, words, strict=True))
    row_of = {identity: row for row, identity in enumerate(word_of)}
    if (matrix := single_precision(model, list(word_of.values()))) is None:
        raise DsmoptError("This model has values beyond word2vec's single precision. Write .dsmopt or .npz instead.")
    return DenseTable(words, [row_of[identity] for identity in identities], matrix)


def single_precision(model: ModelRows, words: Sequence[str]) -> np.ndarray | None:
    """Return the known words' vectors as a dense matrix of float32; None if they are too large for that."""
    if isinstance(model, StoredRows) and model.vectors(words[:1]).dtype == np.float32 and not model.about.is_sparse:
        return model.vectors(words)  # which copies no more than it must
    matrix = np.empty((0, 0), np.float32)
    for start in range(0, len(words), _WORDS_AT_ONCE):
        piece = model.vectors(words[start : start + _WORDS_AT_ONCE])
        if not start:
            require_memory(len(words) * piece.shape[1] * matrix.itemsize, "Holding the vectors", FEWER_WORDS)
            matrix = np.empty((len(words), piece.shape[1]), np.float32)
        if not -_LARGEST < piece.min() <= piece.max() < _LARGEST:
            return None
        matrix[start : start + _WORDS_AT_ONCE] = piece if isinstance(piece, np.ndarray) else piece.toarray()
    return matrix


def keyed_vectors(model: ModelRows) -> "KeyedVectors":
    """Return the model as gensim holds one."""
    try:
        from gensim.models import KeyedVectors
    except ImportError:
        raise DsmoptError("This needs gensim. Install it with `pip install gensim`.") from None
    wordbook = model.wordbook
    words, rows, matrix = dense_table(model, with_forms(model, wordbook.ranked(None))).with_direction()
    keyed = KeyedVectors(matrix.shape[1])
    keyed.index_to_key, keyed.key_to_index = words, {word: at for at, word in enumerate(words)}
    keyed.vectors = matrix[rows]  # a copy, as gensim may change it
    if wordbook.has_frequencies:
        keyed.expandos["count"] = np.array([wordbook.frequency(word) for word in words]).round().astype(np.int64)
    if reason := caveat(model):
        warn(reason)
    return keyed


def caveat(model: ModelRows) -> str | None:
    """Return why another tool's cosine would not give the model's similarities; None if it would."""
    guesses = "guesses a part of speech for each pair, whereas each word has the vector of its commonest here"
    if not (cause := model.about.why_not_cosine or (model.about.has_spaces and guesses)):
        return None
    return (
        f"This model {cause}, so the cosine of other tools will not give its scores. "
        "`dsmopt similarity` and `dsmopt neighbours` do, from a .dsmopt file too."
    )


def with_forms(model: ModelRows, words: Sequence[str]) -> list[str]:
    """Return `words` with the inflected and capitalised forms that share their rows, commonest first.

    A lemma counts for all its forms, so it comes before them. Where the rows are spellings, none is shared.
    """
    wordbook = model.wordbook
    if not wordbook.has_frequencies or wordbook.has_spellings_as_rows:
        return list(words)
    counted: Counter[str] = Counter()
    for each in wordbook.lists:
        counted.update(dict(zip(each.vocabulary.words, each.frequencies.tolist(), strict=True)))
    frequency: dict[str, float] = {word: counted[word] for word in words}
    lemma_of = {form: lemma for form, lemma in _lemmas(wordbook).items() if lemma in frequency and form not in counted}
    as_written, language = wordbook.spellings, wordbook.language
    in_any_case: Counter[str] = Counter()
    for spelling, count in as_written.items():
        in_any_case[lower_case(spelling, language)] += count

    forms_of_lemma = Counter(lemma_of.values())
    for form, lemma in lemma_of.items():
        even_share = frequency[lemma] / (forms_of_lemma[lemma] + 1)  # for counts that do not say how often
        frequency.setdefault(form, min(in_any_case[form], frequency[lemma]) if as_written else even_share)
    common = _COMMON_SHARE_OF_TOKENS * (model.about.corpus_tokens or in_any_case.total())
    for spelling, count in as_written.items():
        lower = lower_case(spelling, language)
        if lower in frequency and count >= max(2, min(common, _USUAL_SHARE * in_any_case[lower])):
            frequency.setdefault(spelling, min(count, frequency[lower]))
    known = (word for word in frequency if word in counted or wordbook.label(word))
    return sorted(known, key=frequency.__getitem__, reverse=True)


def _lemmas(wordbook: Wordbook) -> dict[str, str]:
    lemmatisers = [each.lemma for each in wordbook.vocabularies if isinstance(each.lemma, Lemmatiser)]
    return {
        lower_case(form, each.language): lemma for each in reversed(lemmatisers) for form, lemma in each.forms.items()
    }
