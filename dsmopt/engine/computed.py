"""The rows of a model that is computed on demand, by the engine that scores a search."""

import io
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np

from dsmopt.data.counts.file import read_counts, save_counts
from dsmopt.data.counts.source import Counts
from dsmopt.data.vectors.model_file import Arrays, json_array
from dsmopt.engine.comparisons import Comparisons
from dsmopt.engine.configs import config_text
from dsmopt.engine.embeddings import has_large_basis
from dsmopt.engine.engine import Engine
from dsmopt.engine.exported import FEWER_WORDS, single_precision
from dsmopt.engine.finished import Finished
from dsmopt.engine.model import Model
from dsmopt.engine.stored import About, ModelRows, StoredRows, config_of, text_fit_in
from dsmopt.engine.texts import EngineTexts
from dsmopt.engine.wordbook import Wordbook
from dsmopt.errors import DsmoptError, NotApplicableError
from dsmopt.model.config import Config, why_not_cosine
from dsmopt.model.formulas.similarity import MEASURES
from dsmopt.model.parameter import Stage
from dsmopt.model.reduction import dimensions_of, is_svd
from dsmopt.model.sparse.rows import Matrix
from dsmopt.model.texts import TextFit
from dsmopt.model.words.description import describe
from dsmopt.runtime.memory import require_memory
from dsmopt.runtime.threads import in_background

_BYTES_PER_VALUE = 8  # a dense step holds its vectors and those of the step before


def model_of(engine: Engine, config: Config, name: str = "", sample: Sequence[str] = ()) -> Model:
    """Return the model of a configuration on the engine's source. Its text vectors are fitted on `sample`."""
    if reason := engine.why_not(config):
        raise NotApplicableError(reason)
    return Model(ComputedRows(engine, config, sample), name)


def rows_of_parts(header: dict[str, Any], arrays: Arrays) -> ModelRows:
    """Return the rows of which `parts` gave these."""
    if "counts" not in arrays:
        return StoredRows(header, arrays)
    counts = read_counts(io.BytesIO(arrays["counts"]), "in this model")
    engine = Engine(counts, stop_words=header["stop_words"], svd_words=header["svd_words"])
    engine.texts = EngineTexts(engine, text_fit_in(arrays))
    return ComputedRows(engine, config_of(header))


class ComputedRows:
    """One configuration on one source."""

    def __init__(self, engine: Engine, config: Config, sample: Sequence[str] = ()) -> None:
        self.engine, self.config, self.sample = engine, config.bound(), sample
        source, used = engine.source, config.effective()
        settings, has_spaces = used.settings(source.kind), len(source.vocabularies) > 1
        no_sums = f"{used.VecSim} needs its frequency" if MEASURES[used.VecSim].corpus_facts else ""
        self.about = About(
            kind=source.kind,
            corpus_tokens=getattr(source, "corpus_tokens", None),
            config=config_text(config, source.kind),
            settings=settings,
            description=" ".join(describe(settings, source.kind)),
            is_sparse=source.kind == "counts" and not is_svd(used.DimRed),
            is_rescaled=used.before(Stage.RESCALING) != used.before(Stage.TEXT),
            why_not_cosine=why_not_cosine(used),
            has_spaces=has_spaces,
            why_no_sums="each part of speech has a space of its own" if has_spaces else no_sums,
        )

    def __reduce__(self) -> tuple[Any, tuple]:
        return rows_of_parts, self.parts(None)

    @property
    def fingerprint(self) -> str:
        return self.engine.source.fingerprint

    @cached_property
    def wordbook(self) -> Wordbook:
        source = self.engine.source
        spellings = getattr(source, "spellings_json", Counts.spellings_json)
        return Wordbook(self.engine.words(self.config), source.language, lambda: spellings)

    @property
    def text_fit(self) -> TextFit | None:
        return self.engine.texts.fit(self.config, self.sample)

    def features(self) -> list[str] | None:
        return self.engine.features(self.config)

    def covered(self, pairs: Sequence[Sequence[str]]) -> np.ndarray:
        return self.engine.covered(Comparisons.of(pairs), self.config)

    def vectors(self, words: Sequence[str]) -> Matrix:
        return self.engine.vectors(self.config, words)

    def similarities(self, words: Sequence[str], pairs: np.ndarray, *, with_cosine: bool = False) -> np.ndarray:
        comparisons, used = Comparisons.of_pairs(words, pairs), self.config.effective()
        values = self.engine.similarities(comparisons, [used, used._replace(VecSim="Cos")] if with_cosine else [used])
        return np.where(self.engine.covered(comparisons, used), values, np.nan)  # two words may have no space in common

    def finished(self, words: Sequence[str]) -> tuple[Finished, np.ndarray]:
        return self.engine.finished(self.config, words), np.arange(len(words))

    def parts(self, words: Sequence[str] | None) -> tuple[dict[str, Any], Arrays]:
        fingerprint = in_background(lambda: self.fingerprint)
        header = self.about._asdict() | {"formulas": self.config.own_formulas()} | self._engine_options()
        of_texts = fit._asdict() if (fit := self.text_fit) else {}
        if reason := self._why_counts_are_kept:
            if words is not None and len(words) < self.wordbook.size:
                raise DsmoptError(f"This model can only be saved with all its words, as {reason}.")
            return header | {"source": fingerprint()}, {"counts": self._counts_file(), **of_texts}
        words = self.wordbook.ranked(None) if words is None else words
        arrays = self.wordbook.arrays(words) | of_texts
        if self.about.is_dense_cosine and has_large_basis(self.config):  # all at once, as words borrow from each other
            require_memory(
                _BYTES_PER_VALUE * len(words) * dimensions_of(self.config.DimRed), "The vectors", FEWER_WORDS
            )
            arrays["vectors"] = self.vectors(words)
        elif (matrix := single_precision(self, words) if self.about.is_dense_cosine else None) is not None:
            arrays["vectors"] = matrix
        else:
            arrays |= self.engine.finished(self.config, words).arrays
        if features := self.features():
            arrays["features"] = json_array(features)
        return header | {"source": fingerprint(), "language": self.wordbook.language}, arrays

    def detached(self, words: Sequence[str] | None) -> ModelRows:
        return self if self._why_counts_are_kept else StoredRows(*self.parts(words))

    @property
    def _why_counts_are_kept(self) -> str:
        """Why a saved model has the counts in place of vectors, if it has."""
        if self.about.has_spaces:
            return "the counts of all its words decide each pair's part of speech"
        is_filled = self.about.is_sparse and self.config.Smooth != "NoSmooth"
        return "smoothing gives every word every feature, so that its counts are far smaller" if is_filled else ""

    def _engine_options(self) -> dict[str, Any]:
        options = {"stop_words": self.engine.stop_words, "svd_words": self.engine.svd_words}
        return {name: each if isinstance(each, int | None) else sorted(each) for name, each in options.items()}

    def _counts_file(self) -> np.ndarray:
        with tempfile.TemporaryDirectory() as folder:
            save_counts(cast(Counts, self.engine.source), path := Path(folder, "counts.npz"))
            return np.fromfile(path, np.uint8)
