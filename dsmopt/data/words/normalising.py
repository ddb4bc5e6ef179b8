"""One spelling for what differs only in typography. Corpora and queries both go through it."""

import re
import unicodedata

_PLAIN_MARKS = {
    **dict.fromkeys("’‘ʼ´׳", "'"),
    **dict.fromkeys("”״", '"'),
    **dict.fromkeys("‐‑", "-"),
    **dict.fromkeys("\N{ARABIC TATWEEL}\N{VARIATION SELECTOR-15}\N{VARIATION SELECTOR-16}", ""),
    "\N{ZERO WIDTH SPACE}": "\N{NO-BREAK SPACE}",
}
_MARK = re.compile(f"[{''.join(_PLAIN_MARKS)}]")
_MEANINGFUL_FORMATTING = ("ZERO WIDTH", "TAG", "CANCEL TAG")  # Persian spelling and some emoji need them
_KEPT_LETTERS = ("THAI", "LAO", "HANGUL", "MODIFIER", "SUPERSCRIPT", "MASCULINE", "FEMININE")


class _PlainCharacters(dict[int, str]):
    """A table for `str.translate` that asks Unicode about each character once."""

    def __missing__(self, code: int) -> str:
        character = plain = chr(code)
        category, name = unicodedata.category(character), unicodedata.name(character, "")
        if category == "Cf" and not name.startswith(_MEANINGFUL_FORMATTING):
            plain = ""
        # NFKC for everything would join `™` and the marks of footnotes to their words.
        elif (category[0] == "L" or category == "Nd") and not name.startswith(_KEPT_LETTERS):
            plain = unicodedata.normalize("NFKC", character).replace(" ", "")
        self[code] = plain
        return plain


_PLAIN = _PlainCharacters(str.maketrans(_PLAIN_MARKS))


def normalised(text: str) -> str:
    """Return the text in form NFC and its own case, with plain letters and marks.

    >>> normalised("O’Brien’s ﬁrſt com\\N{SOFT HYPHEN}mittee")
    "O'Brien's first committee"
    """
    if text.isascii() or (text.isprintable() and not _MARK.search(text) and unicodedata.is_normalized("NFKC", text)):
        return text
    return unicodedata.normalize("NFC", text.translate(_PLAIN))
