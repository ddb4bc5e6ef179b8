"""Sets dsmopt's models beside gensim's skip-gram, trained on the same tokens and lemmas.

python benchmarks/word2vec.py CORPUS... --folder DIR --tests SET... [--development SET SET] [--analogies FILE]

Scores are Spearman's correlation (accuracy for questions) on the items that all models know. Each is computed here,
from the files that gensim loads, except for the searched winner, which need not be a plain cosine. Times are CPU
seconds of the whole command; for skip-gram, of its training alone. Skip-gram's vectors and times are kept in DIR, and a
second run with the same folder uses them again.
"""

import argparse
import json
import lzma
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors, Word2Vec
from scipy.stats import spearmanr

import dsmopt
from dsmopt.data.corpora import read_corpus
from dsmopt.data.corpora.lexicon import label_types
from dsmopt.data.corpora.options import CountOptions

SKIP_GRAMS = {"window 5, sample 1e-4": (5, 1e-4), "window 10, sample 1e-5": (10, 1e-5)}


def write_lemmas(corpus, path):
    """A sentence a line. Returns each form's lemma, and how often it occurs."""
    read = read_corpus(corpus, jobs=1)
    options = CountOptions.of(pos=False, language=read.language)
    frequencies = read.frequencies()
    _, lemmas = label_types(read, frequencies, options)
    spelt = np.array([*lemmas.words, "\n"], dtype=object)
    if not path.exists():
        path.write_text(" ".join(spelt[lemmas.of_type[read.tokens]].tolist()), encoding="utf-8")
    forms = Counter()
    for form, frequency in zip(read.forms, frequencies.tolist(), strict=True):
        forms[form] += frequency
    return dict(zip(read.forms, spelt[lemmas.of_type].tolist(), strict=True)), forms


def skip_grams(text, folder):
    """Each setting's word vectors, and those plus its context vectors."""
    for name, (window, sample) in SKIP_GRAMS.items():
        path = folder / f"skip-gram-{window}.npz"
        if not path.exists():
            start = time.process_time()
            options = {"vector_size": 300, "sg": 1, "epochs": 10, "window": window, "sample": sample, "workers": 1}
            model = Word2Vec(corpus_file=str(text), **options)
            seconds = time.process_time() - start
            np.savez(path, words=model.wv.index_to_key, own=model.wv.vectors, context=model.syn1neg, seconds=seconds)
        with np.load(path) as stored:
            for suffix, matrix in (("", stored["own"]), (", plus contexts", stored["own"] + stored["context"])):
                vectors = KeyedVectors(300)
                vectors.add_vectors(stored["words"].tolist(), matrix)
                yield f"skip-gram, {name}{suffix}", vectors, float(stored["seconds"])


def timed(folder, *arguments):
    """A command's CPU seconds and peak memory in GB. The caches lie in `folder`."""
    environment = {**os.environ, "XDG_CACHE_HOME": str(folder), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "dsmopt", *map(str, arguments)]
    with (folder / "log.txt").open("a") as log:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit((folder / "log.txt").read_text())
    return np.array([usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6])


def searched(corpus, sets, folder, *, dense):
    """`init` and `run`, with one worker. Returns the study file, its store, and the cost."""
    first = timed(folder, "init", *corpus, *sets)
    study = folder / "study.toml"
    if dense:
        study.write_text("dense = true\n" + study.read_text(encoding="utf-8"), encoding="utf-8")
    cost = timed(folder, "run", study, "--jobs", 1)
    return study, folder / "storage" / "dsmopt.db", (first[0] + cost[0], cost[1])


class Plain:
    """Vectors as gensim compares them. `lemma_of` serves those that have only lemmas."""

    def __init__(self, vectors, lemma_of=None):
        self.vectors, self._lemma_of = vectors, lemma_of or {}

    def key(self, word):
        word = word.lower()
        return word if word in self.vectors else self._lemma_of.get(word, word)

    def covered(self, pairs):
        return np.array([all(self.key(word) in self.vectors for word in pair) for pair in pairs])

    def similarities(self, pairs):
        return np.array([self.vectors.similarity(*map(self.key, pair)) for pair in pairs])


def score(models, name):
    benchmark = dsmopt.load_benchmark(name)
    pairs = [[(item[0], other) for other in item[1:]] for item in benchmark.items]
    known = [at for at, own in enumerate(pairs) if all(model.covered(own).all() for model in models.values())]
    flat = [pair for at in known for pair in pairs[at]]
    scores = {}
    for label, model in models.items():
        values = model.similarities(flat)
        if benchmark.ratings is None:
            choices = np.split(values, np.cumsum([len(pairs[at]) for at in known])[:-1])
            scores[label] = np.mean([own[0] > own[1:].max() for own in choices])
        else:
            scores[label] = spearmanr(values, np.array(benchmark.ratings)[known])[0]
    return f"{benchmark.name} ({len(known)})", scores


def analogies(models, path, candidates):
    """3CosAdd on the sections about meaning, as lemmas leave none of the others. Answers come from `candidates`."""
    text = lzma.decompress(path.read_bytes()).decode() if path.suffix == ".xz" else path.read_text(encoding="utf-8")
    lines = [line.lower().split() for line in text.partition(": gram")[0].splitlines() if not line.startswith(":")]
    plain = {label: model.vectors for label, model in models.items() if isinstance(model, Plain)}
    words = [word for word in candidates if all(word in vectors for vectors in plain.values())]
    place = {word: at for at, word in enumerate(words)}
    questions = np.array([[place[word] for word in line] for line in lines if all(word in place for word in line)])
    scores = {}
    for label, vectors in plain.items():
        matrix = np.array([vectors.get_vector(word, norm=True) for word in words])
        closeness = (matrix[questions[:, 1]] - matrix[questions[:, 0]] + matrix[questions[:, 2]]) @ matrix.T
        np.put_along_axis(closeness, questions[:, :3], -np.inf, axis=1)
        scores[label] = np.mean(closeness.argmax(axis=1) == questions[:, 3])
    return f"analogies ({len(questions)})", scores


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("--folder", type=Path, required=True)
    parser.add_argument("--tests", nargs="*", default=[], help="the sets of the mean; with none, only train skip-gram")
    parser.add_argument("--others", nargs="*", default=[], help="sets to show beside the mean")
    parser.add_argument("--development", nargs=2, help="also search, on these two sets")
    parser.add_argument("--analogies", type=Path, help="questions-words.txt")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    lemma_of, forms = write_lemmas(options.corpus, options.folder / "lemmas.txt")
    models, costs = {}, {}
    for name, vectors, seconds in skip_grams(options.folder / "lemmas.txt", options.folder):
        models[name], costs[name] = Plain(vectors, lemma_of), (seconds, np.nan)
    if not options.tests:
        return
    commonest = vectors.index_to_key[:30_000]

    with tempfile.TemporaryDirectory(dir=options.folder.resolve()) as temporary:

        def new_folder():
            return Path(tempfile.mkdtemp(dir=temporary))

        def loaded(folder):
            return Plain(KeyedVectors.load_word2vec_format(folder / "vectors.bin", binary=True), lemma_of)

        for name, extra in {"build": [], "build --dimensions 300": ["--dimensions", 300]}.items():
            folder = new_folder()
            costs[name] = timed(folder, "build", *options.corpus, "--output", "vectors.bin", *extra)
            models[name] = loaded(folder)
        for name in ("init and run", "the same, dense") if options.development else ():
            folder, dense = new_folder(), name != "init and run"
            study, store, costs[name] = searched(
                options.corpus, [*options.development, *options.tests], folder, dense=dense
            )
            os.environ["XDG_CACHE_HOME"] = str(folder)
            winner = dsmopt.load_model(study, storage=store)
            print(f"{name}: {json.dumps(winner.settings)}\n  {dsmopt.run(study, storage=store).verdict}")
            if dense:
                timed(folder, "export", study, "--output", "vectors.bin", "--top", 200_000)
            models[name] = loaded(folder) if dense else winner

        table = pd.DataFrame(dict(score(models, name) for name in options.tests))
        table["mean"] = table.mean(axis=1)
        others = [score(models, name) for name in options.others]
        others += [analogies(models, options.analogies, commonest)] if options.analogies else []
    table = table.join(pd.DataFrame(dict(others))).join(pd.DataFrame(costs, index=["CPU s", "GB"]).T)
    best = table.filter(like="skip-gram", axis=0)["mean"].idxmax()
    table["times as quick"] = table.loc[best, "CPU s"] / table["CPU s"]
    print(table.round(4).to_string())
    found = sum(frequency for form, frequency in forms.items() if form in models["build"].vectors)
    print(f"The best skip-gram: {best}. gensim finds {found / forms.total():.1%} of the tokens in build's file.")


if __name__ == "__main__":
    main()
