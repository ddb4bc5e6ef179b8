"""Languages: their codes, stop lists and abbreviations, and telling one from its words."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from dsmopt.errors import DsmoptError

UNKNOWN_LANGUAGE = "und"  # ISO 639's code for "undetermined"
_NAMES = {
    "ar": "arabic", "bg": "bulgarian", "ca": "catalan català", "cs": "czech čeština", "cy": "welsh cymraeg",
    "da": "danish dansk", "de": "german deutsch", "el": "greek", "en": "english", "es": "spanish español",
    "et": "estonian eesti", "fa": "persian farsi", "fi": "finnish suomi", "fr": "french français", "he": "hebrew",
    "hi": "hindi", "hr": "croatian hrvatski", "hu": "hungarian magyar", "id": "indonesian", "it": "italian italiano",
    "ja": "japanese", "ko": "korean", "la": "latin", "nl": "dutch nederlands", "no": "norwegian norsk",
    "pl": "polish polski", "pt": "portuguese português", "ro": "romanian română", "ru": "russian", "sk": "slovak",
    "sl": "slovene slovenian", "sr": "serbian", "sv": "swedish svenska", "sw": "swahili", "tr": "turkish türkçe",
    "uk": "ukrainian", "zh": "chinese",
}  # fmt: skip
_CODE_OF_NAME = {name: code for code, names in _NAMES.items() for name in names.split()}
_CODE_OF_NAME |= {"hbs": "hbs", "sh": "hbs", "fil": "tl", "tgl": "tl"}  # where our libraries keep an older code
_STOP_LIST_CODES = {"hbs": "hr", "nb": "no", "nn": "no"}
_FEW_WORDS = 60
_OWN_SPELLINGS = {"tr": "[ıİğ]"} | dict.fromkeys(["fr", "it", "ca"], r"(?i)^[ld]['’]\w")
_ENGLISH_SHORT_WORDS = {
    "a", "i", "am", "an", "as", "at", "be", "by", "do", "he", "if", "in", "is", "it", "me", "my", "no", "of", "on",
    "or", "so", "to", "up", "us", "we",
}  # fmt: skip
_DOTLESS_I = {"tr", "az"}

# A full stop after one of these does not end a sentence.
ABBREVIATIONS = {
    "en": "approx ca capt cf co col corp dr esp fig gen gov inc jr lt ltd mr mrs ms mt pl pp prof rev sen sgt sr st "
    "viz vol vs",
    "es": "aprox av cap dr dra dña ee ej fig gral núm prof pág págs sr sra sres srta sta ud uds uu vol",
    "de": "abs bspw bzw ca dr evtl ggf hr inkl jh mio mrd nr prof sog st str vgl",
    "fr": "av cf dr env mgr mlle mm mme pp pr st ste vol",
    "it": "art avv cfr dott ing pag prof sig sigg",
    "hu": "dr ford id ifj ill kb kr krt ld ny pl prof sz szt ti tkp vö özv ún",
}


def language_code(language: str) -> str:
    """The shortest ISO 639 code of the language in `de`, `DE`, `de-AT`, `deu`, `ger` or `German`."""
    name = re.split("[-_]", language.strip().lower())[0]
    if name in _CODE_OF_NAME:
        return _CODE_OF_NAME[name]
    if not re.fullmatch("[a-z]{2,3}", name):
        raise DsmoptError(f"The language must be an ISO 639 code such as en, es or hu, not {language!r}.")
    if len(name) == 2:
        return name
    from langcodes import standardize_tag

    return standardize_tag(name, macro=True).partition("-")[0]


def lower_case(word: str, language: str | None) -> str:
    """Lower case by the language's own rule: in Turkish, I and İ are the capitals of ı and i."""
    if language in _DOTLESS_I:
        word = word.replace("İ", "i").replace("I", "ı")
    return word.lower()


def has_stop_list(language: str) -> bool:
    import stopwordsiso

    return stopwordsiso.has_lang(_STOP_LIST_CODES.get(language, language))


@cache
def stop_words(language: str) -> frozenset[str]:
    """The Stopwords ISO list of a language."""
    import stopwordsiso

    code = language_code(language)
    if not has_stop_list(code):
        raise DsmoptError(f"There is no stop list for the language {code!r}. Give your own, or keep StopW false.")
    return frozenset(stopwordsiso.stopwords(_STOP_LIST_CODES.get(code, code)))


def guess_language(words: Iterable[str]) -> str:
    """Return the language whose stop list holds most of the commonest words, or else UNKNOWN_LANGUAGE.

    Text without stop words is English if the English dictionary has most of its words.
    """
    frequencies = Counter(words)
    if len(frequencies) < _FEW_WORDS and (language := _language_of_few(frequencies)):
        return language
    lower = Counter(word.lower() for word in frequencies.elements() if word.isalpha())
    commonest = {word for word, _ in lower.most_common(50)}
    hits = {code: len(commonest & stop_list) for code, stop_list in _stop_lists().items()}
    best = max(hits, key=hits.__getitem__)
    if hits[best] >= max(10, 1.5 * hits["en"]):
        return best
    if hits["en"] >= 15:
        return "en"
    from simplemma import is_known

    are_english = [is_known(word, "en", low_memory=True) for word in commonest if len(word) > 2]
    is_english = sum(are_english) > 0.7 * len(are_english) and 2 * lower.total() > frequencies.total()
    return "en" if is_english else UNKNOWN_LANGUAGE


def are_running_words(words: Sequence[str]) -> bool:
    """Return whether a quarter of these are the stop words of one language, as in its sentences."""
    lower = [word.lower() for word in words if len(word) > 1]
    return any(4 * sum(map(stop_list.__contains__, lower)) > len(words) for stop_list in _stop_lists().values())


@cache
def _stop_lists() -> dict[str, frozenset[str]]:
    """Return each language's list. The English one is cleared of its hundreds of two-letter codes."""
    import stopwordsiso

    lists = {code: stop_words(code) for code in sorted(stopwordsiso.langs())}
    return lists | {"en": frozenset(word for word in lists["en"] if len(word) > 2 or word in _ENGLISH_SHORT_WORDS)}


def _language_of_few(words: Iterable[str]) -> str | None:
    """A few sentences cannot hold ten stop words. They must be a third of the words, and beat every other language."""
    distinct = {word for word in words if len(word) > 1}

    def hits(code: str) -> int:
        own_spelling, stop_list = _OWN_SPELLINGS.get(code), _stop_lists()[code]
        return sum(
            word.lower() in stop_list or bool(own_spelling and re.search(own_spelling, word)) for word in distinct
        )

    (most, best), (next_most, _) = sorted(((hits(code), code) for code in _stop_lists()), reverse=True)[:2]
    return best if most > next_most and most >= max(4, len(distinct) / 3, 2 * hits("en")) else None
