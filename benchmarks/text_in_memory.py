"""CPU time of `build` on lists of tokens and on a Series of texts, beside the same text in a file.

python benchmarks/text_in_memory.py CORPUS      (a plain or compressed text with a paragraph on each line)

It fails if text in memory takes over 1.1 times as long as its file.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from xopen import xopen

import dsmopt
from dsmopt.data.words.texts import tokenise


def cpu_seconds(source, **options) -> float:
    """The better of two runs, as the first to need much memory pays for its pages."""
    times = []
    for _ in range(2):
        start = time.process_time()
        dsmopt.build(source, jobs=1, **options)
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    with xopen(parser.parse_args().corpus, encoding="utf-8") as file:
        texts = [line for line in file if line.strip()]
    lists = list(filter(None, tokenise(texts, None).lists()))
    ratios = []
    with TemporaryDirectory() as folder:
        for name, source, lines, format in [
            ("lists of tokens", lists, (" ".join(tokens) + "\n" for tokens in lists), "tokenised"),
            ("a Series", pd.Series(texts), texts, None),
        ]:
            Path(folder, "corpus.txt").write_text("".join(lines), encoding="utf-8")
            in_memory, in_file = cpu_seconds(source), cpu_seconds(Path(folder, "corpus.txt"), format=format)
            ratios.append(in_memory / in_file)
            print(f"{name}: {in_memory:.1f} s, its file {in_file:.1f} s, {ratios[-1]:.2f}x")
    if max(ratios) > 1.1:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
