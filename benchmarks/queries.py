"""Times neighbours, writing and single commands on a saved model, beside gensim on the same vectors.

python benchmarks/queries.py MODEL.dsmopt [WORDS]

Both look among all the words, on one thread; times are CPU seconds. gensim answers a tenth of the queries, one by one
as `most_similar` takes them, and its time is scaled up. A command's time includes starting Python.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import dsmopt


def seconds(work):
    start, children = time.process_time(), sum(os.times()[2:4])
    work()
    return time.process_time() - start + sum(os.times()[2:4]) - children


def command(*arguments):
    line, one_thread = (
        [sys.executable, "-m", "dsmopt", *map(str, arguments)],
        os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    return seconds(lambda: subprocess.run(line, check=True, capture_output=True, env=one_thread))


def show(name, ours, theirs):
    print(f"{name:52} {ours:7.2f} s   gensim {theirs:7.2f} s   {theirs / ours:5.1f} times as fast", flush=True)


def main(path, count=3000):
    model = dsmopt.load_model(path)
    keyed, size = model.to_gensim(), len(model)
    plain = [word for word in model.words(30_000) if word.isalpha()]
    words = np.random.default_rng(0).choice(plain, min(int(count), len(plain)), replace=False).tolist()
    print(f"{size:,} words in {keyed.vector_size} dimensions; neighbours of {len(words):,}")

    keyed.fill_norms()
    gensim = 10 * seconds(lambda: [keyed.most_similar(word) for word in words[::10]])
    fresh = lambda: dsmopt.load_model(path)  # noqa: E731
    show("dsmopt.neighbours", seconds(lambda: dsmopt.neighbours(fresh(), words, among=size)), gensim)
    show("dsmopt neighbours", command("neighbours", path, "--among", size, *words), gensim)
    one_by_one = 10 * seconds(lambda: [model.neighbours(word, among=size) for word in words[::10]])
    show("Model.neighbours, one by one", one_by_one, gensim)
    print("Among the default number of candidates, against gensim among all:")
    show("dsmopt.neighbours", seconds(lambda: dsmopt.neighbours(fresh(), words)), gensim)
    show("Model.neighbours, one by one", seconds(lambda: [model.neighbours(word) for word in words]), gensim)

    with tempfile.TemporaryDirectory() as folder:
        ours = seconds(lambda: dsmopt.export(model, Path(folder, "ours.bin")))
        show("Writing .bin", ours, seconds(lambda: keyed.save_word2vec_format(f"{folder}/theirs.bin", binary=True)))
        pairs = Path(folder, "pairs.csv")
        pairs.write_text("word1,word2\n" + "".join(f"{a},{b}\n" for a in words[:100] for b in words[:1000]), "utf-8")
        print(f"dsmopt similarity --file, 100,000 pairs: {command('similarity', path, '--file', pairs):.2f} s")
    print(f"dsmopt similarity, one pair: {command('similarity', path, *words[:2]):.2f} s")
    print(f"dsmopt neighbours, one word: {command('neighbours', path, words[0]):.2f} s")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
