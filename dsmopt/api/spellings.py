"""The spellings under which other tools should find a source's words, as they cannot lemmatise or ignore case."""

import json
from collections import Counter
from collections.abc import Sequence

from dsmopt.data.counts.source import Counts
from dsmopt.data.sources.source import Source
from dsmopt.data.words.languages import lower_case
from dsmopt.data.words.lemmas import Lemmatiser
from dsmopt.data.words.vocabulary import UNKNOWN

# Every further row crowds other tools' lists of neighbours, so capitals get one only where they are usual for the word
# (`Paris`), or common in the text (`The`).
_USUAL_SHARE = 0.25
_COMMON_SHARE_OF_TOKENS = 1e-5


def with_forms(source: Source, words: Sequence[str]) -> list[str]:
    """`words` with the inflected and capitalised forms that the corpus had of them, commonest first.

    A lemma counts for all its forms, so it comes before them.
    """
    if not isinstance(source, Counts):
        return list(words)
    counted = _row_frequencies(source)
    frequency = {word: counted.get(word, 0.0) for word in words}
    lemma_of = {form: lemma for form, lemma in _lemmas(source).items() if lemma in frequency and form not in counted}
    as_written: dict[str, int] = json.loads(source.spellings_json)
    in_any_case: Counter[str] = Counter()
    for spelling, count in as_written.items():
        in_any_case[lower_case(spelling, source.language)] += count

    forms_of_lemma = Counter(lemma_of.values())
    for form, lemma in lemma_of.items():
        even_share = frequency[lemma] / (forms_of_lemma[lemma] + 1)  # for counts that do not say how often
        frequency.setdefault(form, min(in_any_case[form], frequency[lemma]) if as_written else even_share)
    common = _COMMON_SHARE_OF_TOKENS * (source.corpus_tokens or in_any_case.total())
    for spelling, count in as_written.items():
        lower = lower_case(spelling, source.language)
        if lower in frequency and count >= min(common, _USUAL_SHARE * in_any_case[lower]):
            frequency.setdefault(spelling, min(count, frequency[lower]))
    vocabularies = source.vocabularies
    known = (word for word in frequency if word in counted or any(each.row(word) != UNKNOWN for each in vocabularies))
    return sorted(known, key=frequency.__getitem__, reverse=True)


def _row_frequencies(counts: Counts) -> dict[str, float]:
    totals: dict[str, float] = {}
    for space in counts.spaces:
        for word, frequency in zip(space.vocabulary.words, space.frequencies().tolist(), strict=True):
            totals[word] = totals.get(word, 0.0) + frequency
    return totals


def _lemmas(counts: Counts) -> dict[str, str]:
    lemmatisers = [each.lemma for each in counts.vocabularies if isinstance(each.lemma, Lemmatiser)]
    return {
        lower_case(form, each.language): lemma for each in reversed(lemmatisers) for form, lemma in each.forms.items()
    }
