"""The lemma of a word out of context, in a corpus, and at evaluation."""

import json
from collections import Counter
from collections.abc import Mapping
from functools import cached_property

# A word that looks inflected is a lemma too if its own inflections are at least this common, relative to it.
_HEADWORD_SHARE = 0.01
# An English -ing noun this frequent has a row of its own. Else `parking` and `park` would be one word, and a few
# pairs with a similarity of 1 ruin Pearson's correlation.
_ING_NOUN_FREQUENCY = 10
# Hungarian suffixes stack, and the dictionary may strip only the last, so there only a plural marks a lemma.
_SIGN_OF_HEADWORD = {"hu": lambda word, lemma: word.endswith("k") and len(word) - len(lemma) in (1, 2)}


def has_lemmas(language: str) -> bool:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return language in SUPPORTED_LANGUAGES


def dictionary_lemma(word: str, language: str, *, one_of_few: bool = False) -> str:
    """The lemma of a lower-case word, out of context. Numbers and words of languages with no dictionary stay."""
    if not (word[:1].isalpha() and has_lemmas(language)):
        return word
    from simplemma import lemmatize

    return lemmatize(word, language, low_memory=one_of_few).lower()  # a whole dictionary takes up to 200 MB


def corpus_lemmas(frequencies: Mapping[str, int], language: str) -> dict[str, str]:
    """A lemma for each word of a corpus, such that every lemma is its own lemma.

    A dictionary alone sends `paintings` to `painting` and `painting` to `paint`, which would leave the row
    `painting` with the plural's contexts only.
    """
    lemmas = {word: dictionary_lemma(word, language) for word in frequencies}
    if language == "en":
        gerunds = (word for word in frequencies if word.endswith("ing") and frequencies[word] >= _ING_NOUN_FREQUENCY)
        lemmas |= {word: word for word in gerunds if dictionary_lemma(f"{word}s", language) == word}
    inflections: Counter[str] = Counter()
    is_sign = _SIGN_OF_HEADWORD.get(language, str.__ne__)
    for word, lemma in lemmas.items():
        if is_sign(word, lemma):
            inflections[lemma] += frequencies[word]
    for lemma, frequency in inflections.items():
        if frequency >= _HEADWORD_SHARE * frequencies.get(lemma, 0):
            lemmas[lemma] = lemma
    for word, lemma in lemmas.items():
        chain = [word]
        while lemma not in chain:
            chain.append(lemma)
            lemma = lemmas.get(lemma, lemma)
        lemmas[word] = min(chain[chain.index(lemma) :])  # one word, unless the dictionary runs in a circle
    return lemmas


class Lemmatiser:
    """Gives a word the lemma that it was counted under, and asks the dictionary only about words never seen."""

    def __init__(self, language: str, forms_json: bytes) -> None:
        self.language = language
        self.forms_json = forms_json  # {form: lemma}, parsed when a word is first missed

    def __reduce__(self) -> tuple[type, tuple]:
        return Lemmatiser, (self.language, self.forms_json)

    def __call__(self, word: str) -> str:
        if word in self._forms:
            return self._forms[word]
        lemma = dictionary_lemma(word, self.language, one_of_few=True)
        return self._forms.get(lemma, lemma)

    @cached_property
    def _forms(self) -> dict[str, str]:
        return json.loads(self.forms_json)
