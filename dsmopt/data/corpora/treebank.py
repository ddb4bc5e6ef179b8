"""Reading CoNLL-U."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

import numpy as np

from dsmopt.data.corpora.corpus import BREAK, RESERVED, Corpus
from dsmopt.data.corpora.tokens import tidy
from dsmopt.errors import DsmoptError

_MORPHEME_BOUNDARY = re.compile(r"(?<=[^\W\d])[+#](?=[^\W\d])")  # as in the Hungarian lemma el+mond


def read_treebank(files: Iterable[tuple[Path, Iterable[str]]], with_arcs: bool) -> Corpus:
    """The corpus in these files, each given with its blocks of text."""
    types: dict[tuple[str, str, str], int] = defaultdict(count(RESERVED).__next__)
    relations: dict[str, int] = defaultdict(count().__next__)
    tokens, arcs = array("i", [BREAK]), array("q")
    for path, blocks in files:
        for sentence in _sentences(path, blocks):
            before = len(tokens) - 1
            for number, (line, fields) in enumerate(sentence, 1):
                _, form, lemma, universal_tag, own_tag, _, head, relation = fields[:8]
                tokens.append(types[form, own_tag if universal_tag == "_" else universal_tag, lemma])
                if not with_arcs or head in ("0", "_") or relation == "punct":
                    continue
                if not (head.isdecimal() and fields[0] == str(number) and 0 < int(head) <= len(sentence)):
                    raise DsmoptError(f"{path}, line {line}: word {fields[0]} or its head {head} is out of place.")
                arcs.extend((before + number, before + int(head), relations[relation.replace("/", ":")]))
            tokens.append(BREAK)

    reserved = [""] * RESERVED
    return Corpus(
        np.frombuffer(tokens, np.int32),
        forms=reserved + [tidy(form) for form, _, _ in types],
        tags=reserved + [tag.upper() for _, tag, _ in types],
        lemmas=reserved + ["" if lemma == "_" else tidy(_MORPHEME_BOUNDARY.sub("", lemma)) for _, _, lemma in types],
        arcs=np.frombuffer(arcs, np.int64).reshape(-1, 3),
        relation_names=list(relations),
    )


def _sentences(path: Path, blocks: Iterable[str]) -> Iterator[list[tuple[int, list[str]]]]:
    """The line number and fields of each word. Multiword tokens and empty nodes only repeat or add to the words."""
    sentence: list[tuple[int, list[str]]] = []
    for number, line in enumerate(_lines(blocks), 1):
        fields = line.strip().lstrip("\ufeff").split("\t")
        if fields[0].startswith("#") or not fields[0]:
            continue
        if len(fields) < 8:
            raise DsmoptError(f"{path}, line {number}: CoNLL-U has 10 fields between tabs, but this has {len(fields)}.")
        if fields[0] == "1" and sentence:
            yield sentence
            sentence = []
        if fields[0].isdecimal():
            sentence.append((number, fields))
    yield sentence


def _lines(blocks: Iterable[str]) -> Iterator[str]:
    rest = ""
    for block in blocks:
        *lines, rest = (rest + block).split("\n")
        yield from lines
    yield rest
