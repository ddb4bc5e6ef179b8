"""What was read, said so that a misreading is plain at once."""

from dataclasses import dataclass

from dsmopt.data.words.languages import UNKNOWN_LANGUAGE
from dsmopt.errors import warn

_REASONS_SHOWN = 5


@dataclass(frozen=True)
class CorpusSummary:
    """The format and language that a corpus was taken as, a sample of its tokens, and what was left out."""

    format: str
    language: str
    has_lemmas: bool
    has_stop_list: bool
    first_sentence: list[str]
    commonest: list[str]
    tokens: int
    left_out: list[str]

    def lines(self) -> list[str]:
        lacking = {"no lemmas": not self.has_lemmas, "no stop list": not self.has_stop_list}
        note = ", ".join(name for name, is_lacking in lacking.items() if is_lacking)
        language = self.language + (f" ({note})" if note else "")
        if self.language == UNKNOWN_LANGUAGE:
            language = f"not recognised ({note}). If the text is in a language, name it with --language."
        return [
            f"Format: {self.format}",
            f"Language: {language}",
            f"First sentence: {' '.join(self.first_sentence)}",
            f"Tokens: {self.tokens:,}",
            f"Commonest words: {', '.join(self.commonest)}",
            *([f"Left out: {self._left_out()}"] if self.left_out else []),
        ]

    def warn(self) -> None:
        """Warn of what was left out and of words in no known language, where the summary is not shown."""
        are_words = 2 * sum(word.isalpha() and len(word) > 2 for word in self.commonest) > len(self.commonest)
        if self.language == UNKNOWN_LANGUAGE and are_words and "lists of tokens" not in self.format:
            warn("The corpus's language was not recognised, so it gets no lemmas. To have them, give the language.")
        if self.left_out:
            warn(f"Left out of the corpus: {self._left_out()}")

    def _left_out(self) -> str:
        more = len(self.left_out) - _REASONS_SHOWN
        return "; ".join(self.left_out[:_REASONS_SHOWN]) + (f"; and {more:,} more." if more > 0 else ".")
