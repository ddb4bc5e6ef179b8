"""Counting against hyperhyper, on the same tokens and window, in CPU time.

python benchmarks/counting_speed.py CORPUS... [--window 3]      (needs the package hyperhyper)

Both start from one file of tokens, a sentence on each line, and end with a sparse matrix over the whole vocabulary.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import scipy.sparse as sp
from hyperhyper import Corpus, pair_counts
from hyperhyper.bunch import _auto_text_chunk_size

import dsmopt
from dsmopt.data.corpora import read_corpus


def write_tokens(corpus: list[str], path: Path) -> None:
    text = read_corpus(corpus, language="en", lemmas=False)
    spellings = np.array([f"{form} " if form else "\n" for form in text.forms], dtype=object)
    with path.open("w", encoding="utf-8") as file:
        file.writelines("".join(spellings[tokens]) for tokens in text.slices())


def count_with_dsmopt(path: Path, window: int) -> dsmopt.Counts:
    counts = dsmopt.count(path, format="tokenised", language="en", lemmas=False, window=window, weights="uniform")
    assert counts.spaces
    return counts


def count_with_hyperhyper(path: Path, window: int) -> tuple[sp.csr_array, dict[str, int], float]:
    """Its matrix, its rows, and the seconds that its last step took."""
    corpus = Corpus.from_file(path, preproc_func=lambda lines: [line.split() for line in lines if line], keep_n=None)
    # A third of its own chunk size keeps hyperhyper on its vectorised path, which is its best case.
    corpus.texts_to_file(path.parent / "chunks", _auto_text_chunk_size(corpus.size) // 3)
    start = time.process_time()
    with patch.object(pair_counts, "_default_workers", lambda: 1):  # one process, whose CPU time we can read
        matrix = pair_counts.count_pairs(corpus, window=window, dynamic_window=None, subsample=None)
    return sp.csr_array(matrix), corpus.vocab.token2id, time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="+")
    parser.add_argument("--window", type=int, default=3)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        path = Path(folder, "tokens.txt")
        path.write_text("compile the kernels")
        count_with_dsmopt(path, arguments.window)
        write_tokens(arguments.corpus, path)

        start = time.process_time()
        counts = count_with_dsmopt(path, arguments.window)
        ours = time.process_time() - start
        matrix, row_of, pairs_alone = count_with_hyperhyper(path, arguments.window)
        theirs = time.process_time() - start - ours

    space = counts.spaces[0]
    rows, columns = ([row_of[word] for word in words] for words in (space.vocabulary.words, space.features))
    differing = (matrix[rows][:, columns] != space.matrix).nnz + abs(matrix.nnz - space.cells)
    print(f"{counts.corpus_tokens:,} tokens, {space.cells:,} cells, {differing} of them differ")
    print(f"dsmopt {ours:.1f} s, hyperhyper {theirs:.1f} s ({pairs_alone:.1f} s on pairs): {theirs / ours:.1f}x")
    if differing:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
