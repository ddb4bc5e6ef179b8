"""What a model knows of its words besides their vectors: spellings, frequencies and lemmas, and why one is missing."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial

import numpy as np
import orjson

from dsmopt.data.sources.missing_words import MissingWords
from dsmopt.data.vectors.model_file import Arrays, json_array, json_value, stored_vocabulary
from dsmopt.data.words.languages import guess_language
from dsmopt.data.words.lemmas import Lemmatiser, dictionary_lemma, dictionary_spelling
from dsmopt.data.words.normalising import normalised
from dsmopt.data.words.vocabulary import UNKNOWN
from dsmopt.data.words.word_list import ModelWords, WordList, commonest_rows, ranked_words
from dsmopt.model.spelling_index import MOST_LENDERS, SpellingIndex

_WORDS_THAT_TELL_THE_LANGUAGE = 1000
_SPELLINGS_SURELY_KEPT = 10_000  # a longer record may have left out the rarest
_LEMMAS_LOOKED_UP_FOR_SAVING = 20_000  # of a source that has none; a query that goes further opens the dictionary
# No dictionary lists all of a noun's forms in these. Their stemmers strip its endings, but leave derived words alone.
_STEMMERS = {"fi": "finnish", "hu": "hungarian"}
_JOINT = re.compile("[ -]")
_POSSESSIVE = re.compile(r"(?<=\w)['’][sS]$|(?<=s)['’]$")


class Wordbook:
    """The words of one model. `spellings` gives JSON with the frequency of each spelling of the corpus, row or not."""

    def __init__(
        self, words: ModelWords, language: str | None, spellings: Callable[[], bytes], lemmas: Sequence[str] = ()
    ) -> None:
        self.lists, self.ranked, self.vocabularies = words.lists, words.ranked, words.vocabularies
        self._language, self._spellings_json = language, spellings
        self._lemmas = self.lists[0].lemmas or lemmas  # of the first rows
        self._names: dict[str, frozenset[str]] = {}

    @classmethod
    def of_arrays(cls, arrays: Arrays, language: str) -> "Wordbook":
        """Return the words that `arrays` were made of."""
        vocabulary, frequencies = stored_vocabulary(arrays, language), arrays["frequencies"]
        lists = [WordList(vocabulary, frequencies, vocabulary.lemmas or None)]
        listed = json_value(arrays["dictionary_lemmas"]) if "dictionary_lemmas" in arrays else ()
        ranked = partial(ranked_words, lists) if len(frequencies) else lambda top: list(vocabulary.words[:top])
        return cls(ModelWords(lists, ranked), language, lambda: arrays["spellings"].tobytes(), listed)

    def arrays(self, words: Sequence[str]) -> dict[str, np.ndarray]:
        """Return what a saved model keeps of these words, which are rows of the only space."""
        (own,) = self.lists
        rows, lemmatiser = self.rows(words), own.vocabulary.lemma
        arrays = {
            "words": json_array(words),
            "frequencies": own.frequencies[rows] if self.has_frequencies else own.frequencies,
            "spellings": np.frombuffer(self._spellings_json(), np.uint8),
        }
        if own.lemmas is not None:
            arrays["lemmas"] = json_array([own.lemmas[row] for row in rows.tolist()])
        elif not lemmatiser:
            arrays["dictionary_lemmas"] = json_array(list(map(self.lemma, words[:_LEMMAS_LOOKED_UP_FOR_SAVING])))
        if isinstance(lemmatiser, Lemmatiser):
            arrays["forms"] = np.frombuffer(lemmatiser.forms_json, np.uint8)
        return arrays

    @cached_property
    def language(self) -> str:
        """The source's language, or else the one that its commonest words suggest."""
        return self._language or guess_language(self.ranked(_WORDS_THAT_TELL_THE_LANGUAGE))

    @property
    def has_frequencies(self) -> bool:
        return bool(len(self.lists[0].frequencies))

    @property
    def has_spellings_as_rows(self) -> bool:
        """Whether inflected and capitalised forms have rows of their own, beside their lemmas'."""
        return self.lists[0].lemmas is not None

    @cached_property
    def size(self) -> int:
        return len(self.ranked(None))

    @cached_property
    def spellings(self) -> dict[str, int]:
        """How often the corpus had each spelling. It is empty where the source does not say."""
        return orjson.loads(self._spellings_json())

    def rows(self, words: Iterable[str]) -> np.ndarray:
        """Return the words' rows in the first space, or UNKNOWN."""
        return self.vocabularies[0].rows(list(words))

    def label(self, word: str) -> str:
        """Return the model's own spelling of a word; empty if it has no row."""
        for vocabulary in self.vocabularies:
            if (row := vocabulary.row(word)) != UNKNOWN:
                return vocabulary.words[row]
        return ""

    def has_row(self, word: str) -> bool:
        """Tell whether the word has a row in any letter case. Its lemma's counts only where all rows are lemmas."""
        if not self.has_spellings_as_rows:
            return bool(self.label(word))
        return any(self.vocabularies[0].row_as_spelt(each) != UNKNOWN for each in (word, "_".join(word.split())))

    def frequency(self, word: str) -> float:
        """Return the frequency of the word's row, summed over the spaces; or else of its spelling in the corpus."""
        rows = [(each, each.vocabulary.row(word)) for each in self.lists]
        found = [each.frequencies[row] for each, row in rows if row != UNKNOWN]
        return sum(found) if found and self.has_row(word) else self._frequency_as_spelt(word)

    def why_missing(self, word: str) -> str:
        """Return sentences that name a word without a row, say why it has none, and offer near spellings."""
        cause, near = self._missing_words.explain(word)
        if frequency := self._frequency_as_spelt(word):
            reason = f"is too rare for a vector of its own: the corpus has it {_times(frequency)}"
        elif cause.startswith("too rare"):
            reason = f"is {cause}"
        elif len(self.spellings) > _SPELLINGS_SURELY_KEPT and self._rarest > 1:
            reason = f"was never seen in the corpus, or at most {_times(self._rarest - 1)}"
        else:
            reason = "was never seen in the corpus" if self.spellings else "is not in the source"
        return f"{word!r} {reason}." + (f" Did you mean {', '.join(near)}?" if near else "")

    def lemma(self, word: str) -> str:
        """Return the word's lemma in lower case: the model's own if it has one, and else the dictionary's."""
        vocabulary = self.vocabularies[0]
        if 0 <= (row := vocabulary.row(word)) < len(self._lemmas):
            return plain(self._lemmas[row])
        if vocabulary.lemma and row != UNKNOWN:  # the rows are lemmas
            return plain(vocabulary.words[row])
        spelling = dictionary_spelling(normalised(word).strip(), self.language)
        return plain(dictionary_lemma(spelling, self.language, one_of_few=True))

    def guess(self, word: str) -> dict[str, float]:
        """Return the shares of the known words that are spelt like an unknown one; none where the rows are lemmas."""
        if not self.has_spellings_as_rows:
            return {}
        lenders, index = self._spelling_index
        return {lenders[at]: share for at, share in index.lenders_of(normalised(word)).items()}

    def owner(self, word: str) -> str:
        """Return the known word of which this is the possessive; empty if there is none."""
        return self.label(word[: ending.start()]) if (ending := _POSSESSIVE.search(word)) else ""

    def names(self, word: str) -> frozenset[str]:
        """Return names that the word shares with just its forms: other cases, joints, inflections and possessives."""
        if word not in self._names:
            label = self.owner(word) or self.label(word)
            names = {plain(word), plain(label), lemma := label and self.lemma(label)}
            if self.language in _STEMMERS:
                names.add(self._stem(lemma))
            self._names[word] = frozenset(_JOINT.sub("_", name) for name in names if name)
        return self._names[word]

    def _frequency_as_spelt(self, word: str) -> int:
        word = normalised(word)
        return sum(self.spellings.get(each, 0) for each in {word, word.lower(), word.capitalize(), word.upper()})

    @cached_property
    def _rarest(self) -> int:
        """How often the rarest spelling on record occurs."""
        return min(self.spellings.values())

    @cached_property
    def _spelling_index(self) -> tuple[list[str], SpellingIndex]:
        vocabulary, frequencies = self.vocabularies[0], self.lists[0].frequencies
        rows = commonest_rows(frequencies, MOST_LENDERS)
        rows = rows if vocabulary.too_rare is None else rows[~vocabulary.too_rare[rows]]
        lenders = [vocabulary.words[row] for row in rows.tolist()]
        return lenders, SpellingIndex(lenders, frequencies[rows])

    @cached_property
    def _missing_words(self) -> MissingWords:
        return MissingWords(self.vocabularies, None)  # a known lemma would have stood in

    @cached_property
    def _stem(self) -> Callable[[str], str]:
        import snowballstemmer

        return snowballstemmer.stemmer(_STEMMERS[self.language]).stemWord


def plain(word: str) -> str:
    """Return the word without what does not make it another: letter case, outer spaces and Unicode's variants."""
    return normalised(word).strip().lower()


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")
