"""What was read, said so that a misreading is plain at once."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from dsmopt.data.corpora.documents import Survey
from dsmopt.data.counts.source import Counts
from dsmopt.data.words.languages import has_stop_list

_COMMONEST = 15


@dataclass(frozen=True)
class CorpusSummary:
    """The format and language that a corpus was taken as, its first sentence as tokens, and its commonest words."""

    format: str
    language: str
    has_lemmas: bool
    has_stop_list: bool
    first_sentence: list[str]
    commonest: list[str]

    @classmethod
    def of(cls, survey: Survey, counts: Counts) -> "CorpusSummary":
        frequencies: Counter[str] = Counter()
        for space in counts.counted:
            frequency = np.asarray(space.word_frequency)
            for row in np.argsort(-frequency, kind="stable")[:_COMMONEST]:
                frequencies[space.vocabulary.words[row]] += int(frequency[row])
        language = survey.tokeniser.language
        has_lemmas = any(space.vocabulary.lemma for space in counts.counted)
        commonest = [word for word, _ in frequencies.most_common(_COMMONEST)]
        return cls(survey.format, language, has_lemmas, has_stop_list(language), survey.first_sentence, commonest)

    def lines(self) -> list[str]:
        lacking = {"no lemmas": not self.has_lemmas, "no stop list": not self.has_stop_list}
        note = ", ".join(name for name, is_lacking in lacking.items() if is_lacking)
        return [
            f"Format: {self.format}",
            f"Language: {self.language}" + (f" ({note})" if note else ""),
            f"First sentence: {' '.join(self.first_sentence)}",
            f"Commonest words: {', '.join(self.commonest)}",
        ]
