"""Languages: their codes, stop lists and abbreviations, and telling one from its words."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from dsmopt.errors import DsmoptError

_NAMES = {"english": "en", "spanish": "es", "español": "es", "hungarian": "hu", "magyar": "hu"}
_NAMES |= {"eng": "en", "spa": "es", "hun": "hu"}

# A full stop after one of these does not end a sentence.
ABBREVIATIONS = {
    "en": "approx ca capt cf co col corp dr esp fig gen gov inc jr lt ltd mr mrs ms mt pl pp prof rev sen sgt sr st "
    "viz vol vs",
    "es": "aprox av cap dr dra dña ee ej fig gral núm prof pág págs sr sra sres srta sta ud uds uu vol",
    "hu": "dr ford id ifj ill kb kr krt ld ny pl prof sz szt ti tkp vö özv ún",
}


def language_code(language: str) -> str:
    """The ISO 639 code in `en`, `EN`, `en-GB` or `English`."""
    name = language.strip().lower()
    code = _NAMES.get(name, re.split("[-_]", name)[0])
    if not re.fullmatch("[a-z]{2,3}", code):
        raise DsmoptError(f"The language must be an ISO 639 code such as en, es or hu, not {language!r}.")
    return code


@cache
def stop_words(language: str) -> frozenset[str]:
    """The Stopwords ISO list of a language."""
    import stopwordsiso

    code = language_code(language)
    if not stopwordsiso.has_lang(code):
        raise DsmoptError(f"There is no stop list for the language {code!r}. Give your own, or keep StopW false.")
    return frozenset(stopwordsiso.stopwords(code))


def guess_language(words: Iterable[str]) -> str:
    """The language whose stop list holds most of the commonest words; English where none stands out."""
    import stopwordsiso

    commonest = {word for word, _ in Counter(word.lower() for word in words if word.isalpha()).most_common(50)}
    hits = {code: len(commonest & stop_words(code)) for code in ["en", *sorted(stopwordsiso.langs())]}
    best = max(hits, key=hits.__getitem__)
    return best if hits[best] >= max(10, 1.5 * hits["en"]) else "en"
