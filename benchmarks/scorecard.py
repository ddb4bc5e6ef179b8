"""Scores `build` beside gensim's skip-gram and fastText, on eight uses of word vectors.

python benchmarks/scorecard.py CORPUS.txt.xz LANGUAGE DATA FOLDER [--development] [--peers PEER...] [--dimensions N...]

DATA holds `sets/` and `conllu/`, and the built-in ratings. The peers are trained once, into FOLDER (see peers.py).
Choose with --development; the test items only score the final choice. Spanish and Hungarian have ratings and tags only.
"""

import argparse
import csv
import functools
import lzma
import os
import subprocess
import sys
import warnings
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from peers import PEERS, speller, train, words_of
from scipy.stats import spearmanr
from sklearn.linear_model import RidgeClassifier

import dsmopt

RATINGS = {  # development sets, test sets
    "en": (["men-dev1", "men-dev2", "simverb-dev"], ["men-test", "wordsim-353", "simlex-999", "simverb-test"]),
    "es": (["wordsim-353-es", "moldovan-es"], ["rg-65-es", "semeval17-es", "multi-simlex-es"]),
    "hu": ([], ["rg-65-hu"]),
}
TREEBANKS = {"en": "en_ewt-ud-train", "es": "es_gsd-ud-dev", "hu": "hu_szeged-ud-train"}


def unit(matrix):
    return matrix / np.maximum(np.linalg.norm(matrix, axis=-1, keepdims=True), 1e-9)


def lookup(model, listed, spell=str.lower):
    """From a word to its unit vector: as written, else in another case, else the model's guess, else zeros."""
    zeros = np.zeros_like(model[next(iter(listed))])

    @functools.cache
    def vector(word):
        spellings = (word, word.lower(), word.capitalize())
        try:
            return unit(model[next((each for each in spellings if each in listed), None) or spell(word)])
        except KeyError:
            return zeros

    return vector


class Scorecard:
    def __init__(self, corpus, language, data, development):
        self.language, self.data, self.development, self.written = language, data, development, Counter()
        with lzma.open(corpus, "rt", encoding="utf-8") as text:
            for line in text:
                self.written.update(words_of(line))
        self.frequency = Counter()
        for word, frequency in self.written.items():
            self.frequency[word.lower()] += frequency
        self.tokens = self.frequency.total()

    def of(self, vector):
        self.vector = vector
        scores = {"ratings": np.mean([self.ratings(name) for name in RATINGS[self.language][not self.development]])}
        if self.language != "en":
            return scores | {"tags": self.tags()}
        rare = dsmopt.load_benchmark(self.data / "sets/pairs/rare-words/rw-all.csv", columns=[1, 2, 3])
        return scores | {
            "rare": self.agreement(self.half(list(zip(rare.items, rare.ratings, strict=True)))),
            "meaning": self.analogies(grammar=False),
            "grammar": self.analogies(grammar=True),
            "tags": self.tags(),
            "topics": self.topics(),
            "intents": self.intents(),
            "sentences": self.sentences(),
        }

    def half(self, items):
        return items[::2] if self.development else items[1::2]

    def matrix(self, words):
        return np.array([self.vector(word) for word in words])

    def texts(self, texts):
        """Sums of word vectors, in which common words count less (Arora et al., 2017)."""

        def weighted(word):
            return self.vector(word) * (1e-3 / (1e-3 + self.frequency[word.lower()] / self.tokens))

        return unit(np.array([sum(map(weighted, words_of(text)), 0 * self.vector("the")) for text in texts]))

    def agreement(self, rated):
        cosines = [self.vector(first.lower()) @ self.vector(second.lower()) for (first, second), _ in rated]
        return spearmanr(cosines, [rating for _, rating in rated])[0]

    def ratings(self, name):
        pairs, least = dsmopt.load_benchmark(name), 10 if self.language == "en" else 5
        rated = zip(pairs.items, pairs.ratings, strict=True)
        return self.agreement(
            [each for each in rated if min(self.frequency[word.lower()] for word in each[0]) >= least]
        )

    def analogies(self, grammar):
        packed, questions = (self.data / "sets/analogies/google/questions-words.txt.xz").read_bytes(), []
        for section in lzma.decompress(packed).decode().split(": ")[1:]:
            questions += [line.split() for line in section.splitlines()[1:] if section.startswith("gram") == grammar]
        place = {word: at for at, (word, _) in enumerate(self.frequency.most_common(30_000))}
        spelt = {word.lower(): word for question in questions for word in question}
        answers = self.matrix(spelt.get(word, word) for word in place)
        known = [each for each in questions if all(word.lower() in place for word in each)]
        rows = np.array(self.half([[place[word.lower()] for word in each] for each in known]))
        asked, places = np.unique(rows[:, :3], return_inverse=True)
        cosines, right = answers[asked] @ answers.T, 0
        for question, (first, second, third) in zip(rows, places.reshape(-1, 3), strict=True):
            closeness = cosines[second] - cosines[first] + cosines[third]
            closeness[question[:3]] = -np.inf
            right += closeness.argmax() == question[3]
        return right / len(rows)

    def tags(self):
        """A linear probe for Penn's tags in English, and elsewhere for the part of speech with its number."""
        seen = defaultdict(Counter)
        with lzma.open(self.data / f"conllu/{TREEBANKS[self.language]}.conllu.xz", "rt", encoding="utf-8") as lines:
            for cells in (line.split("\t") for line in lines):
                if len(cells) == 10 and cells[0].isdigit() and cells[0] != "1" and cells[1].isalpha():
                    seen[cells[1]][cells[4] if self.language == "en" else cells[3] + "s" * ("=Plur" in cells[5])] += 1
        tagged = [
            (word, tags.most_common(1)[0][0]) for word, tags in seen.items() if self.frequency[word.lower()] >= 10
        ]
        return self.probe(self.matrix, tagged[::2], self.half(tagged[1::2]))

    def topics(self):
        rows = [(f"{title} {text}".replace("\\", " "), topic) for topic, title, text in self.table("ag-news/test.csv")]
        return self.probe(self.texts, rows[:800], self.half(rows[800:]))

    def probe(self, vectors_of, taught, asked):
        (taught, known), (asked, right) = zip(*taught, strict=True), zip(*asked, strict=True)
        return RidgeClassifier().fit(vectors_of(taught), known).score(vectors_of(asked), right)

    def intents(self):
        rows = self.table("banking77/train.csv")[1:]
        taught, known = zip(*rows[::10], strict=True)
        asked, right = zip(*(rows[5::10] if self.development else self.table("banking77/test.csv")[1:]), strict=True)
        return np.mean(np.array(known)[(self.texts(asked) @ self.texts(taught).T).argmax(axis=1)] == right)

    def sentences(self):
        rows = self.table(f"stsb/stsb-en-{'dev' if self.development else 'test'}.csv")
        first, second, ratings = zip(*rows, strict=True)
        return spearmanr((self.texts(first) * self.texts(second)).sum(axis=1), np.array(ratings, float))[0]

    def table(self, name):
        with (self.data / "sets/texts" / name).open(encoding="utf-8", newline="") as file:
            return list(csv.reader(file))


def timed_build(*arguments):
    """The command's CPU seconds, and its peak memory in GB."""
    process = subprocess.Popen([sys.executable, "-m", "dsmopt", "build", *map(str, arguments)])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("build failed")
    return {"CPU s": usage.ru_utime + usage.ru_stime, "GB": usage.ru_maxrss / 1e6}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("language", choices=RATINGS)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--dimensions", nargs="*", default=[], help="also build with each of these")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", ".*a guess from its spelling", dsmopt.DsmoptWarning)
    os.environ["DSMOPT_DATA"] = str(options.data)
    options.folder.mkdir(parents=True, exist_ok=True)
    built = {}  # first, as a child's peak memory starts at its parent's
    for extra in [[], *(["--dimensions", number] for number in options.dimensions)]:
        path = options.folder / f"build{len(built)}.dsmopt"
        built[" ".join(["build", *extra])] = path, timed_build(options.corpus, "-o", path, "--overwrite", *extra)
    scorecard, rows = Scorecard(options.corpus, options.language, options.data, options.development), {}

    for peer in options.peers:
        seconds = train(peer, options.corpus, options.language, options.folder)
        spell = speller("lemmas" if PEERS[peer][2] == "lemmas" else "lower", options.language)
        for path in sorted(options.folder.glob(f"{peer}*.kv"), reverse=True):
            vectors = KeyedVectors.load(str(path), mmap="r")
            rows[path.stem] = scorecard.of(lookup(vectors, vectors.key_to_index, spell)) | {"CPU s": seconds}
    for name, (path, cost) in built.items():
        model = dsmopt.load_model(path)
        listed = set(model.words())
        found = sum(frequency for word, frequency in scorecard.written.items() if word in listed) / scorecard.tokens
        rows[name] = scorecard.of(lookup(model, listed)) | cost | {"found": found}
    print(pd.DataFrame(rows).T.round(3).to_string())


if __name__ == "__main__":
    main()
