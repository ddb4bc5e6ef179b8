"""A configuration as a scikit-learn estimator."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from dsmopt.api.evaluation import engine_for
from dsmopt.data.sources.loading import load
from dsmopt.data.sources.source import Source
from dsmopt.engine.configs import as_config
from dsmopt.engine.model import Model
from dsmopt.model.parameters import PARAMETERS
from dsmopt.scoring.metrics import correlations


@lru_cache(maxsize=1)
def _load_unless_changed(path: Path, stamp: tuple[int, int]) -> Source:
    return load(path)


def _loaded(source: Any) -> Source:
    """A search fits many times, so a file is read once."""
    if isinstance(source, str | os.PathLike) and (path := Path(source).resolve()).is_file():
        return _load_unless_changed(path, (path.stat().st_size, path.stat().st_mtime_ns))
    return load(source)


class WordSimilarity(RegressorMixin, TransformerMixin, BaseEstimator):
    """Predicts the similarity of pairs of words, and transforms words to vectors. `score` is H.

    `source` is anything that `load` takes. A parameter left as None has its setting from `config`, a named
    configuration or a mapping, which by default is the conventional one.

    >>> model = WordSimilarity(VecSim="Cos").fit({"cat": [1, 0], "dog": [4, 3]})
    >>> model.predict([("cat", "dog"), ("cat", "yak")]).tolist()
    [0.8, 0.0]
    """

    def __init__(
        self,
        source: Any = None,
        config: Any = None,
        *,
        VecSim: str | None = None,
        Weight: str | None = None,
        FeatTransf: str | None = None,
        DimRed: str | None = None,
        Smooth: str | None = None,
        VecNorm: str | None = None,
        StopW: str | bool | None = None,
        MinWFFreq: str | int | None = None,
        MinWFWeight: str | None = None,
        MinFFreq: str | int | None = None,
        Window: str | None = None,
        stop_words: Any = None,
        svd_words: Any = None,
    ) -> None:
        self.source = source
        self.config = config
        self.VecSim = VecSim
        self.Weight = Weight
        self.FeatTransf = FeatTransf
        self.DimRed = DimRed
        self.Smooth = Smooth
        self.VecNorm = VecNorm
        self.StopW = StopW
        self.MinWFFreq = MinWFFreq
        self.MinWFWeight = MinWFWeight
        self.MinFFreq = MinFFreq
        self.Window = Window
        self.stop_words = stop_words
        self.svd_words = svd_words

    def __sklearn_clone__(self) -> Self:
        # Clones share the source, and so its statistics. It is never changed, and may be gigabytes to copy.
        return type(self)(**self.get_params(deep=False))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.target_tags.required = True, False
        return tags

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Take the estimator's `source`, or X if it has none. Nothing is learnt from pairs or ratings."""
        source = _loaded(X if self.source is None else self.source)
        chosen = as_config(
            {name: getattr(self, name) for name in PARAMETERS}, source, base=as_config(self.config, source)
        )
        self.source_, self.config_ = source, chosen
        self.settings_ = self._model().settings
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The similarity of each pair of words; 0 if either is unknown."""
        return self._model().similarities(X)

    def transform(self, X: Any) -> Any:
        """Each word's vector: sparse for counts without SVD, and zero for an unknown word."""
        return self._model().vectors(X)

    def score(self, X: Any, y: Any) -> float:
        """H, the harmonic mean of Pearson's and Spearman's correlation with the ratings y."""
        similarities, ratings = self.predict(X), np.asarray(y, dtype=float).ravel()
        check_consistent_length(similarities, ratings)
        return float(correlations(similarities[None], ratings)[0, 2])

    def _model(self) -> Model:
        check_is_fitted(self)
        return Model(engine_for(self.source_, stop_words=self.stop_words, svd_words=self.svd_words), self.config_)
