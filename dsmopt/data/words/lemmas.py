"""The lemma of a word out of context, in a corpus, and at evaluation."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any
from unicodedata import normalize

from dsmopt.data.words.languages import has_stop_list, lower_case, stop_words

# These are lemmatised in lower case, as their published figures were. Elsewhere a capital tells the dictionary much:
# German `Schule` is a noun and `schule` a verb, and French `Paris` is no plural of `pari`.
_IN_LOWER_CASE = {"en", "es", "hu"}
CAPITALISED_NOUNS = {"de", "lb"}
_DICTIONARY_CODES = {"hr": "hbs", "sr": "hbs", "bs": "hbs", "no": "nb"}
# A word that looks inflected is a lemma too if its own inflections are at least this common, relative to it.
_HEADWORD_SHARE = 0.01
# An English -ing noun this frequent has a row of its own. Else `parking` and `park` would be one word, and a few
# pairs with a similarity of 1 ruin Pearson's correlation.
_ING_NOUN_FREQUENCY = 10
# Hungarian suffixes stack, and the dictionary may strip only the last, so there only a plural marks a lemma.
_SIGN_OF_HEADWORD = {"hu": lambda word, lemma: word.endswith("k") and len(word) - len(lemma) in (1, 2)}
# Taking an unlisted word apart costs 20 times a look-up, and beyond so many words nearly all are names and slips.
_MOST_WORDS_ANALYSED = 1_000_000
# Among so many, those that occur once take two thirds of the time, to change under 2% of even Hungarian tokens.
_LARGE_VOCABULARY = 100_000
_WORDS_IN_BATCH = 20_000
_FEW_WORDS = 5000  # searching the packed dictionary for so many takes as long as unpacking it, with equal answers
_AS_WRITTEN = "as_written"
# In a corpus of so many distinct words, a lemma that is never written though its forms are this common is no word.
_TELLING_VOCABULARY, _TELLING_FREQUENCY = 5000, 10

# Where the English dictionary errs among Wikipedia's 40,000 commonest words.
_OBSOLETE_SPELLINGS = """annexe asse attache cancell crafte crosse deposite develope fixe gell growe guarde interne
    labell lense masse mixe modell playe preferr prefixe proclaime signall smoothe springe sweare swinge thanke thinke
    travell unfolde winge"""
_ONE_LETTER_TOO_LONG = frozenset(_OBSOLETE_SPELLINGS.split())
_NO_INFLECTIONS = "ai ca cf cs don etc galen greed hades las lds mos na opera reed ss wales"
_TRUE_LEMMAS = {
    **{"gone": "go", "singing": "sing", "determining": "determine", "fantasies": "fantasy", "testes": "testis"},
    **{"calves": "calf", "halves": "half", "thieves": "thief", "wives": "wife", "midwives": "midwife"},
    **{"exemplified": "exemplify", "exemplifies": "exemplify"},
    **{word: word for word in _NO_INFLECTIONS.split()},
}

Map = Callable[[Callable, Iterable], Iterable]

_words_asked: Counter[str] = Counter()


def has_lemmas(language: str) -> bool:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return _DICTIONARY_CODES.get(language, language) in SUPPORTED_LANGUAGES


def is_lemmatised_as_written(language: str) -> bool:
    return language not in _IN_LOWER_CASE


def dictionary_lemma(word: str, language: str, *, one_of_few: bool = False) -> str:
    """The lower-case lemma of a word, out of context. Numbers and words of languages with no dictionary stay."""
    if not (word[:1].isalpha() and has_lemmas(language)):
        return word
    _words_asked[language] += one_of_few
    if not one_of_few or _words_asked[language] > _FEW_WORDS:
        return lower_case(_dictionary(language).analysed(normalize("NFC", word)), language)
    from simplemma import lemmatize

    code = _DICTIONARY_CODES.get(language, language)
    lemma = lemmatize(word, code, low_memory=True)  # a whole dictionary takes up to 700 MB
    return lower_case(_corrected(word, lemma, language), language)


def _corrected(word: str, lemma: str, language: str) -> str:
    if language != "en":
        return lemma
    if len(word) == 1:  # `m` is a metre more often than it is `am`
        return word
    return _TRUE_LEMMAS.get(word) or (lemma[:-1] if lemma in _ONE_LETTER_TOO_LONG and lemma != word else lemma)


def dictionary_spelling(word: str, language: str) -> str:
    """The spelling to look up: a word in capitals keeps the first, unless the dictionary would lower it wrongly."""
    if word.islower():
        return word
    lower = lower_case(word, language)
    if not is_lemmatised_as_written(language) or lower != word.lower():
        return lower
    return word[0] + lower[1:] if word.isupper() else word


class _Dictionary:
    """One language's dictionary, set up for many words. To simplemma it is a factory, and the mapping that it makes."""

    def __init__(self, language: str) -> None:
        from simplemma.strategies import DefaultDictionaryFactory, DefaultStrategy

        self._language, self._code = language, _DICTIONARY_CODES.get(language, language)
        entries = DefaultDictionaryFactory().get_dictionary(self._code)
        # Going through the mapping around them would double the time that a language with long words takes.
        stored = getattr(entries, "_dict", None)
        self._entries: dict[bytes, bytes] = stored or {form.encode(): entries[form].encode() for form in entries}
        self._strategy = DefaultStrategy(dictionary_factory=self)

    def get_dictionary(self, lang: str) -> Any:
        return self

    def get(self, word: str) -> str | None:
        lemma = self._entries.get(word.encode())
        return None if lemma is None else lemma.decode()

    def analysed(self, word: str) -> str:
        """The listed lemma, or else one found by taking the word apart."""
        return _corrected(word, self._strategy.get_lemma(word, self._code) or word, self._language)

    def lemma(self, word: str, analyse: bool, has_capitals: bool) -> str:
        if not word[:1].isalpha():
            return word
        lemma = self.analysed(word) if analyse else _corrected(word, self.get(word) or word, self._language)
        if not is_lemmatised_as_written(self._language):
            return lemma.lower()
        if lemma == word or word.lower() in self._function_words:
            return lemma
        # One entry for each spelling sends Italian `porta` to `porto` and Dutch `fiets` to `fietsen`.
        if self._is_headword(word):
            return word
        if self._language not in CAPITALISED_NOUNS:
            return word.lower() if self._is_headword(word.lower()) else lemma
        if has_capitals:
            return lemma
        noun = self.get(word.capitalize())
        return (noun if noun and (self._is_headword(word.capitalize()) or not self.get(word)) else lemma).lower()

    def _is_headword(self, word: str) -> bool:
        return word.encode() in self._headwords

    @cached_property
    def _headwords(self) -> set[bytes]:
        return set(self._entries.values())

    @cached_property
    def _function_words(self) -> frozenset[str]:
        return stop_words(self._language) if has_stop_list(self._language) else frozenset()


_dictionary = lru_cache(maxsize=1)(_Dictionary)


def _differing_lemmas(language: str, has_capitals: bool, batch: tuple[Sequence[str], bool]) -> dict[str, str]:
    words, analyse = batch
    lemma_of = _dictionary(language).lemma
    return {word: lemma for word in words if (lemma := lemma_of(word, analyse, has_capitals)) != word}


def dictionary_lemmas(
    frequencies: Mapping[str, int], language: str, share: Map = map, is_exact: bool = True
) -> dict[str, str]:
    """Return the dictionary's lemma of each word that is not its own. `share` may spread the work over processes."""
    has_capitals = any(word[:1].isupper() for word in frequencies)
    lemmas: dict[str, str] = {}
    for found in share(partial(_differing_lemmas, language, has_capitals), _batches(frequencies, is_exact)):
        lemmas |= found
    return lemmas


def corpus_lemmas(
    frequencies: Mapping[str, int], language: str, listed: Mapping[str, str] | None = None
) -> dict[str, str]:
    """Return the lemma of each word of a corpus that is not its own, such that every lemma is its own lemma.

    The dictionary has `listed` `paintings` under `painting` and `painting` under `paint`, which would leave the row
    `painting` with the plural's contexts only.
    """
    lemmas = dictionary_lemmas(frequencies, language) if listed is None else dict(listed)
    if language == "en":
        gerunds = [word for word in lemmas if word.endswith("ing") and frequencies[word] >= _ING_NOUN_FREQUENCY]
        for word in gerunds:
            if dictionary_lemma(f"{word}s", language) == word:
                del lemmas[word]
    inflections: Counter[str] = Counter()
    is_sign = _SIGN_OF_HEADWORD.get(language, lambda word, lemma: word.lower() != lemma.lower())
    for word, lemma in lemmas.items():
        if is_sign(word, lemma):
            inflections[lemma] += frequencies[word]
    for lemma, frequency in inflections.items():
        if frequency >= _HEADWORD_SHARE * frequencies.get(lemma, 0):
            lemmas.pop(lemma, None)
    for word, lemma in lemmas.items():
        if lemma in lemmas:
            lemmas[word] = _end_of_chain(word, lemmas)
    if len(frequencies) >= _TELLING_VOCABULARY:
        _rename_unwritten(lemmas, frequencies)
    return lemmas


def _rename_unwritten(lemmas: dict[str, str], frequencies: Mapping[str, int]) -> None:
    """Put the usual form in the place of a lemma that the corpus shows to be no word, as `flores` shows `florar`.

    A lemma whose forms are many and even stays: Hungarian and Spanish verbs are seldom written in theirs.
    """
    forms: defaultdict[str, list[str]] = defaultdict(list)
    for word, lemma in lemmas.items():
        if lemma not in frequencies and lemma.lower() not in frequencies and lemma.capitalize() not in frequencies:
            forms[lemma].append(word)
    for words in forms.values():
        total = sum(map(frequencies.__getitem__, words))
        if total >= _TELLING_FREQUENCY:
            usual = min(words, key=lambda word: (-frequencies[word], word))
            if 2 * frequencies[usual] >= total:
                lemmas.update(dict.fromkeys(words, usual))
                del lemmas[usual]


def _batches(frequencies: Mapping[str, int], is_exact: bool) -> Iterable[tuple[list[str], bool]]:
    """Words, and whether those that the dictionary does not list are to be taken apart."""
    too_rare = -1 if is_exact or len(frequencies) < _LARGE_VOCABULARY else 1
    if len(frequencies) > _MOST_WORDS_ANALYSED:
        too_rare = max(too_rare, sorted(frequencies.values(), reverse=True)[_MOST_WORDS_ANALYSED])
    for analyse in (True, False):
        words = [word for word, frequency in frequencies.items() if (frequency > too_rare) == analyse]
        for start in range(0, len(words), _WORDS_IN_BATCH):
            yield words[start : start + _WORDS_IN_BATCH], analyse


def _end_of_chain(word: str, lemmas: Mapping[str, str]) -> str:
    chain = []
    while word not in chain:
        chain.append(word)
        word = lemmas.get(word, word)
    return min(chain[chain.index(word) :])  # one word, unless the dictionary runs in a circle


class Lemmatiser:
    """Gives a word the lemma that it was counted under, and asks the dictionary only about words never seen."""

    def __init__(self, language: str, forms_json: bytes) -> None:
        self.language = language
        self.forms_json = forms_json  # parsed when a word is first missed

    @classmethod
    def of(cls, language: str, lemmas: Mapping[str, str]) -> "Lemmatiser":
        """From the lemma of each inflected form. The JSON says so where the forms were lemmatised as written."""
        in_order = {form: lemmas[form] for form in sorted(lemmas)}
        forms = {_AS_WRITTEN: in_order} if is_lemmatised_as_written(language) else in_order
        return cls(language, json.dumps(forms, ensure_ascii=False).encode())

    def __reduce__(self) -> tuple[type, tuple]:
        return Lemmatiser, (self.language, self.forms_json)

    def __call__(self, word: str) -> str:
        """The lower-case lemma of a word as the user wrote it."""
        if not self._as_written:
            word = word.lower()
            if word in self.forms:
                return self.forms[word]
            lemma = dictionary_lemma(word, self.language, one_of_few=True)
            return self.forms.get(lemma, lemma)
        word, lower = dictionary_spelling(word, self.language), lower_case(word, self.language)
        spellings = [word, lower, lower.capitalize()]
        if self.language in CAPITALISED_NOUNS and word != lower:  # a noun never takes the lemma of a verb's form
            spellings = [word]
        seen = next((self.forms[spelling] for spelling in spellings if spelling in self.forms), None)
        return seen or dictionary_lemma(word, self.language, one_of_few=True)

    @cached_property
    def forms(self) -> dict[str, str]:
        """The lemma of each inflected form of the corpus."""
        stored = json.loads(self.forms_json)
        return stored[_AS_WRITTEN] if self._as_written else stored

    @cached_property
    def _as_written(self) -> bool:
        return self.forms_json.startswith(f'{{"{_AS_WRITTEN}": {{'.encode())
