"""The documents of a corpus, and what a look at their starts tells about the whole."""

import re
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from dsmopt.data.corpora.files import NOT_BY_ITS_NAME, Paths, each_path, find_files
from dsmopt.data.corpora.formats import open_document, open_texts
from dsmopt.data.corpora.formats.reading import Document, NotACorpusError
from dsmopt.data.corpora.formats.tabular import SUFFIXES
from dsmopt.data.corpora.in_memory import Texts, paths_or_texts
from dsmopt.data.corpora.options import CountOptions
from dsmopt.data.corpora.streams import streams
from dsmopt.data.words.languages import guess_language
from dsmopt.data.words.normalising import normalised
from dsmopt.data.words.tokens import FIELD_MARK, Tokeniser
from dsmopt.errors import DsmoptError, listed

_FILES_SURVEYED = 20
_CHARACTERS_FOR_LANGUAGE = 1 << 14
_NEVER_PLAIN_TEXT = (*SUFFIXES, ".json", ".jsonl", ".xml")
_BYTES_PER_TEXT = 200


class Documents:
    """The texts in files, folders, patterns and archives, or in memory. The first few show how all are read."""

    def __init__(self, source: Any, options: CountOptions, exclude: Paths = (), errors: str = "strict") -> None:
        source = paths_or_texts(source)
        self.options, self._errors = options, errors
        self.left_out: list[str] = []  # complete once all has been read
        self.files: list[Path] = []
        self._in_memory: Document | None = None
        if isinstance(source, Texts):
            self._in_memory = open_texts(source.items, options)
            self.size = None if source.length is None else _BYTES_PER_TEXT * source.length
            seen = [self._in_memory]
        else:
            paths = each_path(source)
            self.files = find_files(paths, exclude, self.left_out)
            self.size = sum(file.stat().st_size for file in self.files)
            self._named = {path for path in paths if path.is_file()}
            seen = self._first(self.files)
        self.first = seen[0]
        for document in seen:
            self._check_alike(document)
        kind = "raw" if any(document.kind == "raw" for document in seen) else self.first.kind
        assert kind is not None
        language = options.language or self._language(seen)
        self.tokeniser = Tokeniser(language, options.sentences, kind, self.first.columns)
        # Given tokens may be ids or genes, so they get lemmas only on request.
        self.lemmatises = options.lemmas and (kind != "given" or "lemmas" in options.model_fields_set)
        self._formats = dict.fromkeys(document.description for document in seen)

    @property
    def format(self) -> str:
        """The formats of the documents that have been looked at or read so far."""
        return listed(list(self._formats), 4)

    def read(self, advance: Callable[[int], None] | None = None) -> Iterator[Document]:
        """Yield each document, to be read before the next is asked for."""
        refused: list[NotACorpusError] = []
        counted: Counter[str] = Counter()
        has_fields = False
        for document in [self._in_memory] if self._in_memory else self._each(self.files, refused, advance):
            self._check_alike(document)
            yield document
            self._formats[document.description] = None
            counted.update(document.left_out)
            has_fields |= document.format in ("json", "table", "xml", "html")
        if self.options.text_field and not has_fields:
            raise DsmoptError(f"The corpus is {self.format} text, with no field for text_field to name. Leave it out.")
        self.left_out += [f"{number:,} {what}" for what, number in (+counted).items()]
        self.left_out += [re.split(r"\. [A-Z]", str(error))[0].rstrip(".") for error in refused]

    def _first(self, files: Sequence[Path]) -> list[Document]:
        refused: list[NotACorpusError] = []
        with closing(self._each(files, refused)) as documents:
            seen, characters = [], 0
            for document in documents:
                seen.append(document)
                characters += 100 + len(document.sample)
                if len(seen) >= _FILES_SURVEYED and characters > _CHARACTERS_FOR_LANGUAGE:
                    break
        if seen:
            return seen
        refused.sort(key=lambda error: NOT_BY_ITS_NAME in str(error))
        raise refused[0] if refused else DsmoptError("The corpus holds no words.")

    def _each(
        self, files: Sequence[Path], refused: list[NotACorpusError], advance: Callable[[int], None] | None = None
    ) -> Generator[Document]:
        """What is no corpus is an error if it was named, and else noted in `refused`."""
        for file in files:
            for stream in streams(file, advance):
                is_chosen = file in self._named and not stream.is_member
                try:
                    document = open_document(stream, self.options, self._errors)
                    if document and not is_chosen and _is_misnamed(document, stream.suffix):
                        raise NotACorpusError(f"{stream.name} is not what its name says. To count it, name it.")
                except NotACorpusError as error:
                    if is_chosen:
                        raise
                    refused.append(error)
                    continue
                if document:
                    yield document

    def _language(self, seen: list[Document]) -> str:
        if len(self.files) > _FILES_SURVEYED:
            largest = sorted(self.files, key=lambda file: (-file.stat().st_size, file.name))
            with suppress(DsmoptError):
                seen = self._first(largest)
        return guess_language(word for document in seen for word in _words_of(document))

    def _check_alike(self, document: Document) -> None:
        """Running text in any container goes together, but not with tagged words, lists of tokens or a treebank."""
        first, other = self.first.kind, document.kind
        if first != other and {first, other} != {"raw", "tokenised"}:
            kinds = ["lists of tokens" if kind == "given" else kind for kind in (first, other)]
            raise DsmoptError(
                f"The files differ in format: {self.first.name} is {kinds[0]}, {document.name} is {kinds[1]}. "
                "Count them apart, or give the format."
            )


def _is_misnamed(document: Document, suffix: str) -> bool:
    return suffix in _NEVER_PLAIN_TEXT and document.format in ("raw", "tokenised", "tagged")


def _words_of(document: Document) -> list[str]:
    """Return those of the start, without their tags and other fields."""
    if document.kind == "conllu":
        from dsmopt.data.corpora.treebank import sentences  # it loads the compiler

        words: list[str] = []
        with suppress(DsmoptError):  # the sample is cut short
            words.extend(fields[1] for each in sentences(document.name, [document.sample]) for _, fields in each)
        return words
    if document.kind == "tagged":
        return [re.split(f"[_/|{FIELD_MARK}]", chunk)[0] for chunk in document.sample.split()]
    sample = normalised(document.sample[:_CHARACTERS_FOR_LANGUAGE]).replace("\0", " ")
    return [chunk.strip(".,;:!?") for chunk in sample.split()]
