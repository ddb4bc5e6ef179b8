"""A configuration as a scikit-learn estimator."""

import inspect
import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Literal, Self, cast

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from dsmopt.api.evaluation import check_svd_words, engine_for
from dsmopt.data.sources.loading import SourceLike, load, source_files
from dsmopt.data.sources.source import Source
from dsmopt.engine.computed import model_of
from dsmopt.engine.configs import ConfigLike, as_config
from dsmopt.engine.model import Model, PairsLike, WordsLike
from dsmopt.errors import check_choice, did_you_mean
from dsmopt.model.parameters import PARAMETERS
from dsmopt.scoring.metrics import correlations
from dsmopt.scoring.names import UNKNOWN_RULES


@lru_cache(maxsize=1)
def _load_unless_changed(path: Path, stamp: tuple[tuple[int, int], ...]) -> Source:
    return load(path)


def _loaded(source: SourceLike) -> Source:
    """A search fits many times, so a file is read once."""
    if isinstance(source, str | os.PathLike) and (path := Path(source).resolve()).is_file():
        states = (file.stat() for file in source_files(path))
        return _load_unless_changed(path, tuple((state.st_size, state.st_mtime_ns) for state in states))
    return load(source)


class WordSimilarity(RegressorMixin, TransformerMixin, BaseEstimator):
    """A scikit-learn estimator that predicts the similarity of pairs of words, and transforms words to vectors.

    Parameters
    ----------
    source
        Anything that `load` takes. If it is None, `fit` takes the source.
    config
        A named configuration or a mapping. By default the conventional one.
    stop_words
        The words that `StopW` removes, instead of the language's list.
    svd_words
        The words that an SVD is fitted on, or how many of the most frequent.
    unknown
        With `"drop"`, a pair that has an unknown word is predicted as NaN and left out of `score`. With `"zero"` it
        gets 0, as in published figures.
    **settings
        Any of dsmopt's parameters, such as `VecSim="Cos"`. One that is None has its setting from `config`.

    Examples
    --------
    >>> model = WordSimilarity(VecSim="Cos").fit({"cat": [1, 0], "dog": [4, 3]})
    >>> model.predict([("cat", "dog"), ("cat", "yak")]).tolist()
    [0.8, nan]
    """

    def __init__(
        self,
        source: "SourceLike | None" = None,
        config: "ConfigLike | None" = None,
        *,
        stop_words: Iterable[str] | None = None,
        svd_words: Iterable[str] | int | None = None,
        unknown: Literal["drop", "zero"] = "drop",
        **settings: str | float | None,
    ) -> None:
        if wrong := next((name for name in settings if name not in PARAMETERS), None):
            raise TypeError(f"WordSimilarity has no parameter {wrong!r}.{did_you_mean(wrong, PARAMETERS)}")
        self.source = source
        self.config = config
        self.stop_words = stop_words
        self.svd_words = svd_words
        self.unknown = unknown
        for name in PARAMETERS:
            setattr(self, name, settings.get(name))

    def __sklearn_clone__(self) -> Self:
        # Clones share the source, and so its statistics. It is never changed, and may be gigabytes to copy.
        return type(self)(**self.get_params(deep=False))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.target_tags.required = True, False
        return tags

    def fit(self, X: "PairsLike | SourceLike | None" = None, y: ArrayLike | None = None) -> Self:
        """Load the source. Nothing is learnt from pairs or ratings.

        Parameters
        ----------
        X
            The source, if the estimator has none. Otherwise ignored.
        y
            Ignored.

        Returns
        -------
        WordSimilarity
            Itself, with `source_` and `settings_`.
        """
        check_choice("unknown", self.unknown, UNKNOWN_RULES)
        source = _loaded(cast("SourceLike", X) if self.source is None else self.source)
        changes = {name: getattr(self, name) for name in PARAMETERS}
        self.source_, self.config_ = source, as_config(changes, source, base=as_config(self.config, source))
        check_svd_words(self.svd_words, [self.config_])
        self.settings_ = self._model().settings
        return self

    def predict(self, X: PairsLike) -> np.ndarray:
        """Return the similarities of pairs of words or phrases.

        Parameters
        ----------
        X
            Pairs of words.

        Returns
        -------
        numpy.ndarray
            The similarity of each pair; NaN if either word has no vector, unless `unknown` is "zero".
        """
        similarities = self._model().estimate(X).similarities
        return np.nan_to_num(similarities) if self.unknown == "zero" else similarities

    def transform(self, X: WordsLike) -> np.ndarray | sp.csr_array:
        """Return the vectors of words or phrases. `TextVectors` is for longer texts.

        Parameters
        ----------
        X
            Words.

        Returns
        -------
        numpy.ndarray or scipy.sparse.csr_array
            A row for each word or phrase, with NaN for an unknown one. It is sparse for counts without SVD.
        """
        return self._model().vectors(X)

    def score(self, X: PairsLike, y: ArrayLike) -> float:
        """Score the predictions against ratings, by default on the pairs whose words the source knows.

        Parameters
        ----------
        X
            Pairs of words.
        y
            Their ratings.

        Returns
        -------
        float
            H, the harmonic mean of Pearson's and Spearman's correlation; NaN for fewer than two pairs.
        """
        estimates, ratings = self.predict(X), np.asarray(y, dtype=float).ravel()
        check_consistent_length(estimates, ratings)
        counted = ~np.isnan(estimates)
        return float(correlations(estimates[None, counted], ratings[counted])[0, 2]) if counted.sum() > 1 else np.nan

    def _model(self) -> Model:
        check_is_fitted(self)
        return model_of(engine_for(self.source_, stop_words=self.stop_words, svd_words=self.svd_words), self.config_)


def _with_each_parameter(signature: inspect.Signature) -> inspect.Signature:
    *named, settings = signature.parameters.values()
    each = (
        inspect.Parameter(name, settings.KEYWORD_ONLY, default=None, annotation=settings.annotation)
        for name in PARAMETERS
    )
    return signature.replace(parameters=[*named, *each])


# scikit-learn finds an estimator's parameters in this signature.
vars(WordSimilarity.__init__)["__signature__"] = _with_each_parameter(inspect.signature(WordSimilarity.__init__))
