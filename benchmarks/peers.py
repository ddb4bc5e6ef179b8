"""Trains gensim's skip-gram and fastText on a corpus, for the benchmarks that set dsmopt beside them.

python benchmarks/peers.py CORPUS.txt.xz LANGUAGE FOLDER [PEER...]

Each has 300 dimensions, window 5 and sample 1e-4, and one worker. Its vectors and the CPU seconds of its training alone
are kept in FOLDER, and a later run with that folder uses them again.
"""

import functools
import lzma
import re
import sys
import time
from pathlib import Path

import simplemma
from gensim.models import FastText, KeyedVectors, Word2Vec

PEERS = {  # the class, the epochs, and how words are spelt
    "skip-gram-lower": (Word2Vec, 10, "lower"),
    "skip-gram-written": (Word2Vec, 10, "written"),
    "skip-gram-lemmas": (Word2Vec, 10, "lemmas"),
    "fasttext": (FastText, 5, "lower"),
}
words_of = re.compile(r"[^\W_]+(?:-[^\W_]+)*").findall


def speller(spelling, language):
    if spelling == "lemmas":
        return functools.cache(lambda word: simplemma.lemmatize(word.lower(), lang=language).lower())
    return str.lower if spelling == "lower" else str


def train(peer, corpus, language, folder):
    """Returns the CPU seconds. The vectors are in PEER.kv, and with context vectors added in PEER-contexts.kv."""
    timing = folder / f"{peer}.seconds"
    if timing.exists():
        return float(timing.read_text())
    model_class, epochs, spelling = PEERS[peer]
    spell, text = speller(spelling, language), folder / f"{peer}.txt"
    folder.mkdir(parents=True, exist_ok=True)
    with lzma.open(corpus, "rt", encoding="utf-8") as lines, text.open("w", encoding="utf-8") as out:
        out.writelines(" ".join(map(spell, words_of(line))) + "\n" for line in lines)
    start = time.process_time()
    model = model_class(corpus_file=str(text), vector_size=300, sg=1, epochs=epochs, window=5, sample=1e-4, workers=1)
    seconds = time.process_time() - start
    model.wv.save(str(folder / f"{peer}.kv"))
    if model_class is Word2Vec:
        summed = KeyedVectors(300)
        summed.add_vectors(model.wv.index_to_key, model.wv.vectors + model.syn1neg)
        summed.save(str(folder / f"{peer}-contexts.kv"))
    text.unlink()
    timing.write_text(str(seconds))
    return seconds


if __name__ == "__main__":
    corpus, language, folder, *peers = sys.argv[1:]
    for peer in peers or PEERS:
        print(peer, f"{train(peer, corpus, language, Path(folder)):.0f} CPU s", flush=True)
