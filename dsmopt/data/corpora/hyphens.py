"""Words that a hyphen broke at the end of a line. The rest of the corpus shows whether the hyphen belongs to them."""

import re
from collections import Counter

from dsmopt.data.corpora.corpus import Corpus
from dsmopt.data.words.languages import lower_case
from dsmopt.data.words.tokens import BROKEN

_BREAK = re.compile(f"[-¬⸗]?{BROKEN}")
_DOUBTFUL = re.compile(f"[-⸗]{BROKEN}")  # a soft hyphen or a negation sign is never part of a word


def mend_broken_words(corpus: Corpus) -> None:
    """Spell `govern-|ment` as `government`, and `well-|known` as `well-known`. Two types may then be spelt alike."""
    broken = {number: form for number, form in enumerate(corpus.forms) if BROKEN in form}
    if not broken:
        return
    wanted = {
        each for form in broken.values() for each in (_BREAK.sub("-", form), _BREAK.sub("", form), *_BREAK.split(form))
    }
    frequency: Counter[str] = Counter()
    for form, occurrences in zip(corpus.forms, corpus.frequencies().tolist(), strict=True):
        if form in wanted:
            frequency[form] += occurrences
    leads = {
        number: frequency[_BREAK.sub("-", form)] - frequency[_BREAK.sub("", form)] if _DOUBTFUL.search(form) else -1
        for number, form in broken.items()
    }
    # Some programs wrap lines only at a word's own hyphen.
    hyphens_are_usual = sum(lead > 0 for lead in leads.values()) > sum(lead < 0 for lead in leads.values())
    for number, lead in leads.items():
        halves = _BREAK.split(corpus.spellings[number])
        are_words = all(frequency[half.lower()] for half in halves)
        is_name = halves[-1][:1].isdigit() or (halves[0][-1:].islower() and halves[-1][:1].isupper())
        keeps_hyphen = lead > 0 or (lead == 0 and (hyphens_are_usual or are_words or is_name))
        corpus.spellings[number] = ("-" if keeps_hyphen else "").join(halves)
        corpus.forms[number] = lower_case(corpus.spellings[number], corpus.language)
