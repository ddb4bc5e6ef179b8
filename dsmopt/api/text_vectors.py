"""Vectors of texts as a scikit-learn transformer."""

import os
from collections.abc import Iterable
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from dsmopt.api.building import build
from dsmopt.api.models import load_model
from dsmopt.data.words.texts import checked_texts
from dsmopt.engine.model import Model
from dsmopt.errors import DsmoptError, check_choice


class TextVectors(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A scikit-learn transformer that gives each text the vector of `Model.embed`.

    Parameters
    ----------
    model : Model or path, optional
        A model, or what `load_model` takes: a saved model, a finished study or word vectors. Without one, `fit`
        builds a model from its texts.
    language, dimensions, min_frequency : optional
        As for `build`, and only without a `model`.
    unknown : {"nan", "zero"}
        The row of a text with no known word: NaN with a warning, or zeros, which any classifier accepts.

    Attributes
    ----------
    model_ : Model
        The model that was given or built.

    Examples
    --------
    >>> TextVectors({"cat": [1, 0], "dog": [0, 1]}).fit_transform(["A cat.", "Dog, dog!"]).tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """

    def __init__(
        self,
        model: Model | str | os.PathLike[str] | None = None,
        *,
        language: str | None = None,
        dimensions: int | None = None,
        min_frequency: int | None = None,
        unknown: Literal["nan", "zero"] = "nan",
    ) -> None:
        self.model = model
        self.language = language
        self.dimensions = dimensions
        self.min_frequency = min_frequency
        self.unknown = unknown

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        return tags

    def fit(self, X: Iterable[Any], y: object = None) -> Self:
        """Build a model from the texts, unless one was given, and return the transformer.

        Parameters
        ----------
        X : iterable of str, or of lists of tokens
            The texts.
        y : ignored
            No label reaches the vectors.

        Returns
        -------
        TextVectors
            Itself.
        """
        check_choice("unknown", self.unknown, ("nan", "zero"))
        options = {name: getattr(self, name) for name in ("language", "dimensions", "min_frequency")}
        if self.model is None:
            self.model_ = build(texts=_texts(X), **options)
        elif idle := [name for name, value in options.items() if value is not None]:
            raise DsmoptError(f"{idle[0]} is for building a model, and this TextVectors was given one.")
        else:
            self.model_ = self.model if isinstance(self.model, Model) else load_model(self.model)
        self._n_features_out = self.model_.embed([]).shape[1]
        return self

    def transform(self, X: Iterable[Any]) -> np.ndarray:
        """Return a vector of length 1 for each text.

        Parameters
        ----------
        X : iterable of str, or of lists of tokens
            The texts.

        Returns
        -------
        numpy.ndarray
            A row for each text, in single precision.
        """
        check_is_fitted(self)
        return self.model_.embed(_texts(X), unknown=self.unknown)

    def fit_transform(self, X: Iterable[Any], y: object = None) -> np.ndarray:
        """Return the vectors of the texts that it is fitted on.

        Parameters
        ----------
        X : iterable of str, or of lists of tokens
            The texts. An iterator is kept in memory.
        y : ignored
            No label reaches the vectors.

        Returns
        -------
        numpy.ndarray
            As from `transform`.
        """
        texts = list(checked_texts(_texts(X)))
        return self.fit(texts).model_.embed(texts, unknown=self.unknown)  # `transform` would lose a Series' index


def _texts(given: Any) -> Any:
    """A ColumnTransformer hands over a table of one column, whose cells are no tokens."""
    return np.asarray(given, dtype=object)[:, 0] if getattr(given, "shape", ())[1:] == (1,) else given
