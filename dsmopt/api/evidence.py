"""What lies behind a similarity: the contexts that two words share, with sentences."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from dsmopt.api.models import configured
from dsmopt.data.corpora import count
from dsmopt.data.corpora.corpus import Corpus
from dsmopt.data.corpora.sentences import Concordance
from dsmopt.engine.computed import ComputedRows, model_of
from dsmopt.engine.engine import Engine
from dsmopt.engine.model import Model
from dsmopt.engine.neighbours import NEIGHBOUR_CANDIDATES
from dsmopt.engine.phrases import vectors_of
from dsmopt.engine.stand_ins import StandIn

_WINDOW = 5
_TYPICAL_CONTEXTS = "Cos-PPmi,Weight=MinPmiTTest-1"  # plain PMI puts contexts first that were seen once
_SHOWN, _NEIGHBOURS = 5, 200


class Reasons(NamedTuple):
    """What two words have in common, the strongest first."""

    contexts: list[str]
    sentences: list[list[str]]  # for each context, one for either word; none without a corpus
    are_neighbours: bool = False  # if so, the model keeps no contexts, and these are the words nearest to both


def reasons(model: Model, pairs: Sequence[Sequence[str]], corpus: Corpus | None = None) -> Iterator[Reasons]:
    """Yield each pair's shared contexts: in the corpus if one is given, or else in the model or its counts."""
    if corpus is not None:
        model = _of_typical_contexts(Engine(count(corpus, window=_WINDOW, weights="linear", pos=False)))
    elif isinstance(model.rows, ComputedRows) and model.kind == "counts" and not model.rows.about.is_sparse:
        model = _of_typical_contexts(model.engine)
    features = model.rows.features() if model.rows.about.is_sparse else None
    concordance = Concordance(corpus, _WINDOW) if corpus else None
    for pair in pairs:
        stand_ins = model.stand_ins(pair)
        if not all(each.words and not (features and each.is_guess) for each in stand_ins.values()):
            yield Reasons([], [])
        elif features is None:
            lists = model.neighbours_of(stand_ins, _NEIGHBOURS, NEIGHBOUR_CANDIDATES)
            first, second = (dict(lists[text]) for text in pair)
            shared = sorted(first.keys() & second.keys(), key=lambda word: (-min(first[word], second[word]), word))
            yield Reasons(shared[:_SHOWN], [], are_neighbours=True)
        else:
            yield _in_common(model, [stand_ins[text] for text in pair], features, concordance)


def _in_common(model: Model, pair: list[StandIn], features: list[str], concordance: Concordance | None) -> Reasons:
    products = np.prod(np.maximum(vectors_of(model.rows, pair).toarray(), 0), axis=0)  # type: ignore[union-attr]
    wordbook = model.rows.wordbook
    parts = [sorted(map(wordbook.label, each.words), key=wordbook.frequency) for each in pair]
    ranked = (features[at] for at in np.argsort(-products, kind="stable")[: np.count_nonzero(products)])
    contexts = list(islice((each for each in ranked if each not in parts[0] + parts[1]), _SHOWN))
    sentences = [[_sentence(concordance, own, context) for own in parts] for context in contexts if concordance]
    return Reasons(contexts, sentences)


def _of_typical_contexts(engine: Engine) -> Model:
    """Return a sparse model, without stop words if the language has a list of them."""
    model = configured(engine, _TYPICAL_CONTEXTS)
    without_stop_words = model.config._replace(StopW="true")
    return model if engine.why_not(without_stop_words) else model_of(engine, without_stop_words)


def _sentence(concordance: Concordance, parts: list[str], context: str) -> str:
    """Return one for the first of a phrase's words that has the context. A word is its own only part."""
    return next(filter(None, (concordance.sentence(word, context) for word in parts)), "")
