"""CoNLL-U and CoNLL-U Plus."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from operator import itemgetter

import numpy as np

from dsmopt.data.corpora.corpus import BREAK, RESERVED, Corpus, TokenSpool
from dsmopt.data.corpora.streams import lines
from dsmopt.data.corpora.text import document_starts, in_lower_case
from dsmopt.data.words.normalising import normalised
from dsmopt.errors import DsmoptError

_MORPHEME_BOUNDARY = re.compile(r"(?<=[^\W\d])[+#](?=[^\W\d])")  # as in the Hungarian lemma el+mond
_COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL"]
_DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)")
_TOKENS_AT_ONCE = 1 << 20


def read_treebank(
    files: Iterable[tuple[str, Iterable[str]]], language: str, with_arcs: bool
) -> tuple[Corpus, np.ndarray]:
    """Return the corpus in these files, each given as its name and its blocks of text, and where each file ends."""
    types: dict[tuple[str, str, str], int] = defaultdict(count(RESERVED).__next__)
    relations: dict[str, int] = defaultdict(count().__next__)
    spool, tokens, arcs = TokenSpool(), array("i"), array("q")
    ends, file_ends = [], []
    for file, blocks in files:
        for sentence in sentences(file, blocks):
            before = spool.size + len(tokens) - 1
            if not sentence:
                ends.append(before + 1)
                continue
            for number, (line, fields) in enumerate(sentence, 1):
                place, form, lemma, universal_tag, own_tag, _, head, relation = fields[:8]
                tokens.append(types[form, own_tag if universal_tag == "_" else universal_tag, lemma])
                if not with_arcs or head in ("0", "_") or relation == "punct":
                    continue
                if not (head.isdecimal() and place == str(number) and 0 < int(head) <= len(sentence)):
                    raise DsmoptError(f"{file}, line {line}: word {place} or its head {head} is out of place.")
                arcs.extend((before + number, before + int(head), relations[relation.replace("/", ":")]))
            tokens.append(BREAK)
            if len(tokens) > _TOKENS_AT_ONCE:
                spool.append(np.frombuffer(tokens, np.int32))
                tokens = array("i")
        file_ends.append(spool.size + len(tokens))
    spool.append(np.frombuffer(tokens, np.int32))

    reserved = [""] * RESERVED
    spellings = reserved + [normalised(form) for form, _, _ in types]
    lemmas = reserved + ["" if lemma == "_" else normalised(_MORPHEME_BOUNDARY.sub("", lemma)) for _, _, lemma in types]
    tags = reserved + [tag.upper() for _, tag, _ in types]
    corpus = Corpus(
        spool.tokens(),
        spellings,
        in_lower_case(spellings, language),
        tags if set(tags) - {"", "_"} else None,
        in_lower_case(lemmas, language) if any(lemmas) else None,
        arcs=np.frombuffer(arcs, np.int64).reshape(-1, 3),
        relation_names=list(relations),
        document_starts=document_starts(np.array(ends + file_ends), spool.size),
    )
    return corpus, np.array(file_ends)


def sentences(file: str, blocks: Iterable[str]) -> Iterator[list[tuple[int, list[str]]]]:
    """Yield the line number and fields of each word, without multiword tokens. No words mean a new document."""
    sentence: list[tuple[int, list[str]]] = []
    declared: list[str] = []  # the columns of CoNLL-U Plus
    for number, line in enumerate(lines(blocks), 1):
        fields = line.strip().lstrip("\ufeff").split("\t")
        is_comment = fields[0].startswith("#") and (not declared or len(fields) != len(declared) or " " in fields[0])
        if is_comment:
            if declaration := _DECLARATION.match(" ".join(fields)):
                declared = _declared_columns(declaration[1], file)
                in_usual_order = itemgetter(*(declared.index(name) if name in declared else -1 for name in _COLUMNS))
            elif fields[0].startswith("# newdoc"):
                yield from (sentence, [])
                sentence = []
            continue
        if not fields[0]:
            if sentence and declared:
                yield sentence
                sentence = []
            continue
        if len(fields) < (len(declared) or len(_COLUMNS)):
            raise DsmoptError(
                f"{file}, line {number}: CoNLL-U has {len(declared) or 10} fields between tabs, "
                f"but this has {len(fields)}."
            )
        if declared:
            fields = list(in_usual_order([*fields, "_"]))
            fields[0] = str(len(sentence) + 1) if fields[0] == "_" else fields[0]
        if fields[0] == "1" and sentence:
            yield sentence
            sentence = []
        if fields[0].isdecimal():
            sentence.append((number, fields))
    yield sentence


def _declared_columns(names: str, file: str) -> list[str]:
    columns = names.upper().split()
    if "FORM" not in columns:
        raise DsmoptError(f"{file} is CoNLL-U Plus with no FORM column, so it has no words to count.")
    return columns
