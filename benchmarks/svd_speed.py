"""One SVD of the same rows by dsmopt, SciPy's svds and scikit-learn's randomized_svd, with each one's error.

python benchmarks/svd_speed.py COUNTS [--words 4000] [--rank 300]

The peers get only the columns that are in use. The error is the largest relative one among the singular values.
"""

import argparse

import numpy as np
from engine_speed import timed
from scipy.sparse.linalg import svds
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

import dsmopt
from dsmopt.engine.engine import Engine
from dsmopt.model.config import resolve
from dsmopt.model.reduction import fitted_rank
from dsmopt.model.svd.factors import factorise, fold_in
from dsmopt.model.svd.stack import Stack


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts")
    parser.add_argument("--words", type=int, default=4000)
    parser.add_argument("--rank", type=int, default=300)
    args = parser.parse_args()
    counts = dsmopt.load(args.counts)
    rows = Engine(counts).vectors(resolve({"VecNorm": "L2"}, "counts"), counts.spaces[0].vocabulary.words[: args.words])
    rows = rows[:, np.unique(rows.indices)]

    def ours():
        basis = Stack(rows.tocsc())
        factors = factorise(basis, args.rank, fitted_rank(f"SVD {args.rank}"))
        fold_in(basis, factors, basis._replace(sparse=basis.sparse[:600]), find_signs=True)
        return factors.singular[: args.rank]

    seconds, singular = timed(ours)
    peers = {
        "svds (ARPACK)": lambda: svds(rows, args.rank, random_state=0)[1],
        "svds (PROPACK)": lambda: svds(rows, args.rank, solver="propack", random_state=0)[1],
        "randomized_svd": lambda: randomized_svd(rows, args.rank, random_state=0)[1],
    }
    print(f"{rows.shape[0]:,} × {rows.shape[1]:,} with {rows.nnz:,} cells, rank {args.rank}")
    print(f"{'dsmopt':16}{seconds:7.1f} s")
    for name, peer in peers.items():
        theirs, values = timed(peer)
        error = abs(np.sort(values)[::-1] / singular - 1).max()
        print(f"{name:16}{theirs:7.1f} s {theirs / seconds:5.1f}× as long, differs by {error:.0e}", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
