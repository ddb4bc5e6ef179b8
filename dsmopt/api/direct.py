"""One measure on two vectors, and one scheme on a matrix: the engine's own stages, on data given directly."""

from typing import TypeAlias, cast

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike

from dsmopt.data.counts.spaces import Space
from dsmopt.data.words.vocabulary import Vocabulary
from dsmopt.engine.prepared import Prepared
from dsmopt.errors import DsmoptError, NotApplicableError
from dsmopt.model.counts import KeptCounts
from dsmopt.model.filters import CountFilters
from dsmopt.model.formulas.similarity import MEASURES
from dsmopt.model.formulas.similarity.compare import CorpusFacts, compare
from dsmopt.model.formulas.weighting import SCHEMES
from dsmopt.model.parameters import canonical
from dsmopt.model.sparse.rows import Rows
from dsmopt.model.table import Table, row_groups

Numbers: TypeAlias = ArrayLike | sp.sparray | sp.spmatrix


def _as_vector(name: str, values: Numbers) -> np.ndarray:
    try:
        vector = np.asarray(cast(sp.csr_array, values).toarray() if sp.issparse(values) else values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise DsmoptError(f"{name} must be a vector of numbers: {error}.") from None
    if vector.ndim == 0 or not 0 < vector.size == max(vector.shape):
        raise DsmoptError(f"{name} must be one vector, but has the shape {vector.shape}.")
    if not np.isfinite(vector).all():
        raise DsmoptError(f"{name} holds a NaN or an infinity.")
    return vector.ravel()


def similarity(
    measure: str,
    u: Numbers,
    v: Numbers,
    count_u: float | None = None,
    count_v: float | None = None,
    corpus_tokens: float | None = None,
    word_types: float | None = None,
) -> float:
    """Compare two vectors, taken as they are, by one measure.

    Parameters
    ----------
    measure
        A setting of `VecSim`, such as `"Cos"`.
    u, v
        The vectors, dense or sparse, of one length.
    count_u, count_v
        How often each word occurs. Only the PF and SocPmi measures need these and the next two.
    corpus_tokens
        The corpus's size.
    word_types
        The number of different words in it.

    Returns
    -------
    float
        The similarity; 0 if either vector is all zeros.

    Examples
    --------
    >>> similarity("Cos", [1, 0], [4, 3])
    0.8
    """
    entry = MEASURES[measure]
    first, second = _as_vector("u", u), _as_vector("v", v)
    if len(first) != len(second):
        raise DsmoptError(f"u has {len(first):,} values but v has {len(second):,}.")
    given = {"count_u": count_u, "count_v": count_v, "corpus_tokens": corpus_tokens, "word_types": word_types}
    sources = {"c": ["count_u", "count_v"], "R": ["count_u", "count_v"], "N": ["corpus_tokens"], "W": ["word_types"]}
    needed = {name for fact in entry.corpus_facts for name in sources[fact]}
    if missing := [name for name, value in given.items() if value is None and name in needed]:
        raise NotApplicableError(f"{entry.name} needs {' and '.join(missing)}.")
    numbers = np.array(list(given.values()), dtype=np.float64)
    facts = CorpusFacts(numbers[:2], numbers[:2], numbers[2], numbers[3])
    with np.errstate(all="ignore"):
        return float(
            compare(Rows.of_dense(np.array([first, second]), np.array([0]), np.array([1])), [entry], facts)[0, 0]
        )


def weigh(scheme: str, matrix: Numbers) -> sp.csr_array | sp.csr_matrix:
    """Weigh a matrix of counts by one scheme.

    Parameters
    ----------
    scheme
        A setting of `Weight`, such as `"Pmi"`.
    matrix
        Counts, dense or sparse, with a row for each word and a column for each feature.

    Returns
    -------
    scipy.sparse.csr_array
        A weight for each cell that is not zero. It is a `csr_matrix` if `matrix` is of that family.

    Examples
    --------
    >>> weigh("Pmi", [[2, 0], [0, 2]]).toarray().tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """
    entry = SCHEMES[canonical("Weight", scheme)]
    try:
        counts = sp.csr_array(matrix, dtype=np.float64, copy=True)
    except (TypeError, ValueError) as error:
        raise DsmoptError(f"weigh takes a matrix of counts: {error}.") from None
    if counts.ndim != 2 or not np.isfinite(counts.data).all():
        raise DsmoptError("weigh takes a matrix with rows and columns, and without NaN or infinity.")
    counts.sum_duplicates()
    counts.eliminate_zeros()
    table = Table(Space(counts, Vocabulary(()), ()))
    prepared = Prepared(KeptCounts(table, CountFilters(), "", ()), None, frozenset())
    weights = np.empty(counts.nnz)
    with np.errstate(all="ignore"):
        for group in row_groups(table.lengths, 200_000):
            cells = prepared.cells(np.arange(group.start, group.stop))
            weights[counts.indptr[group.start] : counts.indptr[group.stop]] = cells.weigh(entry).values
    kind = sp.csr_matrix if isinstance(matrix, sp.spmatrix) else sp.csr_array
    return kind((weights, counts.indices, counts.indptr), shape=counts.shape)
