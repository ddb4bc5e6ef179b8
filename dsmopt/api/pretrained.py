"""A corpus's model and downloaded vectors as one model."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import cast

from dsmopt.data.sources.loading import SourceLike, load
from dsmopt.data.sources.source import VectorSource
from dsmopt.data.tables.files import existing_file
from dsmopt.data.words.languages import has_stop_list
from dsmopt.engine.computed import model_of
from dsmopt.engine.engine import Engine
from dsmopt.engine.mixture import Mixture, default_shares
from dsmopt.engine.model import Model
from dsmopt.engine.sides import Side
from dsmopt.errors import DsmoptError
from dsmopt.model.config import resolve


def check_pretrained(pretrained: "SourceLike | None", share: float | None) -> None:
    """Raise for what can be seen to be wrong before the corpus is read."""
    if share is not None and pretrained is None:
        raise DsmoptError("share is the corpus's part beside pretrained vectors. Name those too, or leave it out.")
    if share is not None and not 0.01 <= share <= 0.99:
        raise DsmoptError(f"share is the corpus's part of each vector, from 0.01 to 0.99, not {share}.")
    if isinstance(pretrained, str | os.PathLike):
        existing_file(Path(pretrained))


def mixed_with(
    own: Model,
    pretrained: SourceLike,
    share: float | None = None,
    dimensions: int | None = None,
    notify: Callable[[str], None] | None = None,
) -> Model:
    """Return the model that knows the words of both, with its rows in memory. `share` is that of `own`."""
    name = re.sub("[,=]", "_", Path(pretrained).name) if isinstance(pretrained, str | os.PathLike) else "pretrained"
    vectors = load(pretrained, language=own.language if has_stop_list(own.language) else None)
    if vectors.kind != "vectors":
        raise DsmoptError(f"{name} holds counts, not word vectors. `build` turns counts into vectors.")
    sides = [Side.of_model("corpus", own), Side.of_vectors(name, cast(VectorSource, vectors))]
    percent = default_shares(sides)[0] if share is None else round(100 * share)
    mixture = Mixture(sides, [(percent, 100 - percent)], dimensions=dimensions)
    if notify:
        notify(
            f"Mixing {percent}% of the corpus with {100 - percent}% of {name}: {len(mixture.vocabulary.words):,} "
            f"words, of which both know {mixture.shared_words:,}, in {mixture.dimension} dimensions."
        )
    config = resolve("Cos", "vectors")._replace(Source=mixture.variants[0])
    return model_of(Engine(mixture), config, "Mixture").detached()
