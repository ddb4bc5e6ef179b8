"""Time and memory of each reader and command on a usual input, and on ten times as much.

python benchmarks/growth.py [--times 10] [--only TEXT]      (Linux)

The inputs are made up: words in topics, and judgements that follow the topics. A ratio above --times shows work that
grows faster than its input. Memory is that of the largest process.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice, product
from pathlib import Path

import numpy as np
import pandas as pd

import dsmopt

# The usual input.
WORDS, DIMENSIONS, CELLS_PER_WORD, TOPICS = 20_000, 100, 30, 50
RATED, QUESTIONS, MEMBERS, UNRATED, FILES, ASKED = 3000, 500, 400, 10_000, 1000, 10

STUDY = """source = "{source}"
language = "en"
[benchmarks]
split = "{ratings}"
[space]
VecSim = ["Cos", "L1", "Pears"]
FeatTransf = ["NoTransf", "Weight AftNorm Lb"]
MinWFWeight = ["NoLimit", "Zero 0"]
"""
COMMANDS = [
    *(f"evaluate {source} ratings.csv" for source in ("v.txt", "v.bin", "v.csv", "v.npy", "triples.tsv", "counts.npz")),
    *(f"evaluate v.bin {name}" for name in ("ratings.xlsx", "questions.txt", "categories.csv", "related.csv")),
    "evaluate v.bin ratings.csv --set 'Crowding=CSLS 10'",
    "evaluate counts.npz ratings.csv --set 'DimRed=SVD 100'",
    "count texts --language en --output texts.npz",
    "build texts --language en --output built.bin",
    "build counts.npz --output built.txt",
    "init v.bin --ratings misspelt.csv",
    "check misspelt.toml --all",
    *(f"run {study}.toml --search grid --jobs 1" for study in ("ratings", "questions", "categories")),
    "run ratings.toml --search tpe --trials {trials} --jobs 1",
    "crossvalidate ratings.toml --search grid --jobs 1",
    *(f"{command} ratings.toml" for command in ("status", "results", "report", "compare", "transfer")),
    "compare v.bin v.txt --benchmark ratings.csv --benchmark questions.txt --benchmark categories.csv",
    "similarity v.bin --file pairs.csv --output out.csv",
    "similarity v.bin --file pairs.xlsx --output out.xlsx",
    "similarity v.bin --file misspelt.csv --output noted.csv",
    "similarity v.bin --file phrases.csv --output phrases.tsv",
    "similarity counts.npz --file pairs.csv --output sparse.csv",
    "similarity ratings.toml --file pairs.csv --rating-scale --output scaled.csv",
    "neighbours v.bin {asked}",
    "neighbours counts.npz {asked}",
    "neighbours v.bin v.txt {first} --candidates words.txt --plot map.png",
    *(f"export v.bin --output all.{suffix}" for suffix in ("txt", "bin")),
    "export counts.npz --words words.txt --output sparse.npz",
    "delete ratings.toml --yes",
]


def write_inputs(folder, times):
    """Gives what the commands' braces stand for."""
    random, size = np.random.default_rng(0), WORDS * times
    syllables = [first + second for first in "bdfgklmnprtvz" for second in "aeiou"]
    words = np.array(["".join(parts) for parts in islice(product(syllables, repeat=4), 0, 7 * size, 7)], dtype=object)
    topic = np.arange(size) % TOPICS

    def drawn(count):
        """Rows, the first ones most often."""
        return (size * random.random(count) ** 3).astype(int)

    def of_same_topic(rows):
        return drawn(len(rows)) // TOPICS * TOPICS + topic[rows]

    def save(name, **columns):
        table = pd.DataFrame(columns)
        if name.endswith(".xlsx"):
            table.to_excel(folder / name, index=False)
        else:
            table.to_csv(folder / name, index=False, sep="\t" if name.endswith(".tsv") else ",")

    vectors = random.standard_normal((TOPICS, DIMENSIONS))[topic] + 2 * random.standard_normal((size, DIMENSIONS))
    model = dsmopt.load_model(dsmopt.Vectors(vectors, words))
    for name in ("v.txt", "v.bin"):
        dsmopt.export(model, folder / name, top=size, forms=False)
    pd.DataFrame(vectors.round(4), words).to_csv(folder / "v.csv")
    np.save(folder / "v.npy", vectors)
    (folder / "v.words").write_text("\n".join(words))
    (folder / "words.txt").write_text("\n".join(words[: size // 2]))

    rows = np.concatenate([np.arange(size), drawn(size * CELLS_PER_WORD)])
    cells = pd.DataFrame({"word": words[rows], "context": words[of_same_topic(rows)]}).value_counts().reset_index()
    save("triples.tsv", **cells)
    dsmopt.save_counts(dsmopt.load(folder / "triples.tsv", language="en"), folder / "counts.npz")
    (folder / "texts").mkdir()
    for number in range(FILES * times):
        lines = words[of_same_topic(np.repeat(drawn(20), 15))].reshape(20, 15)
        (folder / "texts" / f"{number}.txt").write_text("".join(f"{' '.join(line)}.\n" for line in lines))

    first = drawn(RATED * times)
    second = np.where(random.random(len(first)) < 0.5, of_same_topic(first), drawn(len(first)))
    scores = (3 * (topic[first] == topic[second]) + 7 * random.random(len(first))).round(2)
    for name in ("ratings.csv", "ratings.xlsx"):
        save(name, word1=words[first], word2=words[second], score=scores)
    slips = np.where(random.random(len(first)) < 0.1, "x", "").astype(object)
    save("misspelt.csv", word1=words[first] + slips, word2=words[second], score=scores)
    save("related.csv", prime=words[first], target=words[of_same_topic(first)])
    members = random.permutation(size)[: MEMBERS * times]
    save("categories.csv", word=words[members], category=words[topic[members]])
    stems = drawn(QUESTIONS * times)
    choices = zip(*words[[stems, of_same_topic(stems), *(drawn(len(stems)) for _ in range(3))]], strict=True)
    (folder / "questions.txt").write_text("".join(" | ".join(item) + "\n" for item in choices if len(set(item)) == 5))
    one, two, three = (words[drawn(UNRATED * times)] for _ in range(3))
    for name in ("pairs.csv", "pairs.xlsx"):
        save(name, word1=one, word2=two)
    save("phrases.csv", word1=one + " " + three, word2=two)
    for ratings in ("ratings.csv", "misspelt.csv", "questions.txt", "categories.csv"):
        (folder / ratings).with_suffix(".toml").write_text(STUDY.format(source="v.bin", ratings=ratings))
    return {"asked": " ".join(words[: ASKED * times]), "first": words[0], "trials": 3 * times}


def measure(command, folder):
    """Seconds and peak bytes."""
    start, environment = time.perf_counter(), {**os.environ, "XDG_CACHE_HOME": str(folder / "cache")}
    arguments = [sys.executable, "-m", "dsmopt", *shlex.split(command)]
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(arguments, cwd=folder, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        print(f"{command[:80]} failed: {(folder / 'log').read_text()[-500:]}")
    return time.perf_counter() - start, usage.ru_maxrss * 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--only", default="", help="just the commands that hold this text")
    parser.add_argument("--keep", type=Path, help="make the inputs in this new folder, and leave them there")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary, ProcessPoolExecutor(1) as maker:
        folders = {times: Path(args.keep or temporary, str(times)).resolve() for times in (1, args.times)}
        for folder in folders.values():
            folder.mkdir(parents=True)
        fillings = list(maker.map(write_inputs, folders.values(), folders))  # a child inherits our peak of memory
        for command in (each for each in COMMANDS if args.only in each):
            (usual, usual_bytes), (large, large_bytes) = (
                measure(command.format(**filling), folder)
                for filling, folder in zip(fillings, folders.values(), strict=True)
            )
            print(
                f"{command[:70]:70}{usual:6.1f} s{large:7.1f} s{large / usual:6.1f}×"
                f"{usual_bytes / 1e9:7.2f} GB{large_bytes / 1e9:6.2f} GB",
                flush=True,
            )


if __name__ == "__main__":
    main()
