"""Measures `dsmopt changes` and the intervals: false alarms, planted changes, time, and coverage.

python benchmarks/changes.py CORPUS.txt.xz LANGUAGE FOLDER [--parts null planted intervals] [--seed 2027]

A table CORPUS.articles.tsv marks the documents; without one they are 100 equal runs of lines. FOLDER keeps the two
skip-grams, which take about eight minutes, for later runs with the same corpus and seed.
"""

import argparse
import csv
import lzma
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import peers
from scipy.linalg import orthogonal_procrustes

import dsmopt
from dsmopt.engine.spread import interval, unguessed_similarities

BANDS = [20, 50, 200, 1000, np.inf]  # of a word's frequency on the side where it is rarer
PLANTED, LEAST_PLANTED_FREQUENCY = 60, 50
PIECES = 100
WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")


def documents_of(corpus):
    """Returns the articles that a table beside the corpus marks, or else 100 equal runs of lines."""
    lines = lzma.decompress(corpus.read_bytes()).decode().split("\n")
    table = corpus.with_name(corpus.name.split(".")[0] + ".articles.tsv")
    if table.exists():
        rows = csv.DictReader(table.open(encoding="utf-8"), delimiter="\t", quoting=csv.QUOTE_NONE)
        starts = [int(row["first_line"]) - 1 for row in rows]
    else:
        starts = [len(lines) * piece // PIECES for piece in range(PIECES)]
    return ["\n".join(lines[start:end]) for start, end in zip(starts, [*starts[1:], None], strict=True)]


def halves(documents, tokens, random, share=0.5):
    """Returns two disjoint random samples with so many tokens together, of which the first has this share."""
    order = random.permutation(len(documents))
    ends = np.cumsum([documents[at].count(" ") + documents[at].count("\n") + 1 for at in order])
    tokens = min(tokens, ends[-1])
    middle, end = np.searchsorted(ends, [share * tokens, tokens], side="right")
    return [[documents[at] for at in sorted(part)] for part in (order[:middle], order[middle:end])]


def frequencies(documents):
    return Counter(word for document in documents for word in WORD.findall(document.lower()))


def respelt(documents, spell):
    return [WORD.sub(lambda match: spell(match[0]), document) for document in documents]


def common_words(first, second):
    """Returns the words with 50 occurrences on each side, the commonest first."""
    one, other = frequencies(first), frequencies(second)
    words = [word for word in one if word.isalpha() and min(one[word], other[word]) >= LEAST_PLANTED_FREQUENCY]
    return sorted(words, key=lambda word: (-one[word] - other[word], word))


def plant(first, second, random):
    """Returns the second sample, in which 60 words also stand wherever the next commonest did, and those words."""
    words = common_words(first, second)
    heir_of = {words[2 * at + 1]: words[2 * at] for at in random.choice(len(words) // 2, PLANTED, replace=False)}
    return respelt(second, lambda word: heir_of.get(word.lower(), word)), set(heir_of.values())


def skip_gram(documents, language, folder):
    """Returns the vectors and the CPU seconds of their training, which the folder keeps."""
    folder.mkdir(parents=True, exist_ok=True)
    text = folder / "text.txt.xz"
    text.write_bytes(lzma.compress("\n".join(documents).encode(), preset=0))
    seconds = peers.train("skip-gram-lower", text, language, folder)
    return peers.KeyedVectors.load(str(folder / "skip-gram-lower.kv")), seconds


def null_runs(documents, options):
    """Random halves by document, where every discovery is false."""
    random, tables = np.random.default_rng([options.seed, 1]), []
    for run in range(options.runs):
        share, is_marked = (0.5, 0.25)[run % 2], run % 4 < 2
        sides = [side if is_marked else ["\n".join(side)] for side in halves(documents, 4_000_000, random, share)]
        table = dsmopt.changes(*map(pd.Series, sides), language=options.language)
        tables.append(table.assign(run=run, share=share, marked=is_marked))
    table = pd.concat(tables)
    table["band"] = pd.cut(table[["frequency_a", "frequency_b"]].min(axis=1), BANDS, right=False)
    below = table.assign(below=table["p"] < 0.05)
    print("Share of words at p < .05", below.pivot_table("below", ["marked", "share"], "band", margins=True).round(3))
    by_run = below.assign(found=table["q"] < 0.05).groupby("run").agg({"below": "mean", "found": "sum"})
    print(
        f"By run: {by_run['below'].min():.3f} to {by_run['below'].max():.3f}. Discoveries: {by_run['found'].tolist()}"
    )


def timed_changes(first, second, options):
    """Returns the command's table, CPU seconds and peak gigabytes."""
    files = [options.folder / name for name in ("first.jsonl", "second.jsonl")]
    for file, side in zip(files, (first, second), strict=True):
        pd.DataFrame({"text": side}).to_json(file, orient="records", lines=True)
    command = ["-m", "dsmopt", "changes", *files, "--language", options.language, "-o", options.folder, "--overwrite"]
    with subprocess.Popen([sys.executable, *command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    table = pd.read_csv(options.folder / "changes.csv", keep_default_na=False)
    return table, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


def aligned_distances(one, other, words):
    """Returns each word's cosine distance after Procrustes alignment (Hamilton et al., 2016)."""
    first, second = (np.array([vectors.get_vector(word, norm=True) for word in words]) for vectors in (one, other))
    return pd.Series(1 - np.sum(first @ orthogonal_procrustes(first, second)[0] * second, axis=1), words)


def planted_changes(documents, options):
    random = np.random.default_rng(options.seed)
    first, second = halves(documents, 10_000_000, random)
    second, planted = plant(first, second, random)
    table, seconds, gigabytes = timed_changes(first, second, options)
    found = table[table["q"] < 0.05]["word"]
    print(f"Of {len(table):,} words, {table['word'][:PLANTED].isin(planted).sum()} of the first {PLANTED} are planted.")
    print(f"{found.isin(planted).sum()} planted words are discoveries. Others: {list(found[~found.isin(planted)])}")
    (one, first_seconds), (other, second_seconds) = (
        skip_gram(side, options.language, options.folder / name)
        for name, side in (("first", first), ("second", second))
    )
    tested = [word for word in table["word"] if word in one and word in other]
    for label, words in (("the same words", tested), ("those with 50 occurrences", common_words(first, second))):
        hits = aligned_distances(one, other, words).nlargest(PLANTED).index.isin(planted).sum()
        print(f"Skip-gram with Procrustes, among {label}: {hits} of the first {PLANTED}.")
    rival = first_seconds + second_seconds
    print(f"CPU: {seconds:.1f} s in {gigabytes:.1f} GB, or {seconds / rival:.3f} of the skip-grams' {rival:.0f} s.")
    for step in (2, 4):
        _, seconds, gigabytes = timed_changes(first[::step], second[::step], options)
        print(f"On 1/{step} of the text: {seconds:.1f} s in {gigabytes:.1f} GB.")


def coverage(documents, options):
    """How often one sample's interval holds a disjoint sample's similarity, for three kinds of pair."""
    random = np.random.default_rng([options.seed, 2])
    shuffled = [documents[at] for at in random.permutation(len(documents))]
    sample_of = np.cumsum([len(document.split()) for document in shuffled]) // options.sample_tokens
    samples = [pd.Series(shuffled)[sample_of == number] for number in range(min(6, sample_of[-1]))]
    models, rows = [dsmopt.build(sample, language=options.language) for sample in samples], []
    for own in range(options.resampled):
        # Pairs are picked in a sample that has no other part: the nearest words of a model are near partly by luck.
        judge, *others = models[own + 1 :] + models[:own]
        known = [word for word in judge.words(6000) if all(word in model for model in models)]
        words = random.choice(known, 400, replace=False).tolist()
        near = [(word, judge.neighbours(word, 1, among=known)[0][0]) for word in words]
        listed = [(word, models[own].neighbours(word, 10, among=known)[at % 10][0]) for at, word in enumerate(words)]
        pairs = near + listed + list(zip(words, np.roll(words, 1).tolist(), strict=True))
        halves_of = dsmopt.resample(samples[own], language=options.language, seed=own)
        resampled = np.array([unguessed_similarities(model, pairs) for model in halves_of])
        low, high = interval(models[own].similarities(pairs), resampled)
        rarer = np.min([models[own].frequencies(side) for side in zip(*pairs, strict=True)], axis=0)
        for other in others:
            values = other.similarities(pairs)
            columns = {"covered": (low <= values) & (values <= high), "width": high - low, "frequency": rarer}
            rows.append(
                pd.DataFrame(columns).assign(sample=own, pairs=np.repeat(["near", "listed", "random"], len(words)))
            )
    table = pd.concat(rows).dropna()
    table["band"] = pd.cut(table["frequency"], [1, *BANDS], right=False)
    print("Coverage", table.pivot_table("covered", "pairs", "band", margins=True).round(3))
    print(
        "By sample", table.groupby("sample")["covered"].mean().round(3).tolist(), f"width {table['width'].median():.2f}"
    )


if __name__ == "__main__":
    parts = {"null": null_runs, "planted": planted_changes, "intervals": coverage}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("language")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--runs", type=int, default=12, help="of random halves")
    parser.add_argument("--resampled", type=int, default=2, help="how many samples get intervals")
    parser.add_argument("--sample-tokens", type=int, default=1_000_000)
    arguments = parser.parse_args()
    pd.set_option("display.max_columns", None, "display.width", 200)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for part in arguments.parts:
        parts[part](documents_of(arguments.corpus), arguments)
