"""The documents of a corpus, and what a look at their starts tells about the whole."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from dsmopt.data.corpora.files import Paths, each_path, find_files
from dsmopt.data.corpora.formats import Document, open_document
from dsmopt.data.corpora.formats.reading import NotACorpusError
from dsmopt.data.corpora.formats.tabular import SUFFIXES
from dsmopt.data.corpora.options import CountOptions
from dsmopt.data.corpora.streams import streams
from dsmopt.data.corpora.tokens import FIELD_MARK, SENTENCE_END, Tokeniser, tidy
from dsmopt.data.words.languages import guess_language, lower_case
from dsmopt.errors import DsmoptError, listed, warn

_FILES_SURVEYED = 20
_CHARACTERS_FOR_LANGUAGE = 1 << 14
_LONGEST_SENTENCE_SHOWN = 30
_NEVER_PLAIN_TEXT = (*SUFFIXES, ".json", ".jsonl", ".xml")


@dataclass(frozen=True)
class Survey:
    """How a corpus is read."""

    format: str  # for people, as in `json (field text)`
    tokeniser: Tokeniser
    first_sentence: list[str]
    first_document: str


class Documents:
    """The texts in files, folders, patterns and archives."""

    def __init__(self, paths: Paths, options: CountOptions, exclude: Paths = (), errors: str = "strict") -> None:
        paths = each_path(paths)
        self.files = find_files(paths, exclude)
        self._named = {path.resolve() for path in paths if path.is_file()}
        self._options, self._errors = options, errors

    def survey(self) -> Survey:
        """The first document shows the format, and the largest files the language."""
        options = self._options
        left_out: list[NotACorpusError] = []
        with closing(self._each(self.files, left_out)) as documents:  # type: ignore[type-var]
            seen = list(islice(documents, _FILES_SURVEYED))
        if not seen:
            raise left_out[0] if left_out else DsmoptError("The corpus holds no words.")
        first = seen[0]
        for document in seen:
            _check_alike(first.name, first.reading.kind, document)
        kind = "raw" if any(document.reading.kind == "raw" for document in seen) else first.reading.kind
        assert kind is not None
        tokeniser = Tokeniser(options.language or self._language(seen), options.sentences, kind, first.reading.columns)
        formats = list(dict.fromkeys(_format_in_words(document) for document in seen))
        return Survey(listed(formats, 4), tokeniser, _first_sentence(first, tokeniser), first.name)

    def read(self, survey: Survey, advance: Callable[[int], None]) -> Iterator[Document]:
        """Each document, to be read before the next is asked for."""
        left_out: list[NotACorpusError] = []
        for document in self._each(self.files, left_out, advance):
            _check_alike(survey.first_document, survey.tokeniser.kind, document)
            yield document
        if left_out:
            reasons = [re.split(r"\. [A-Z]", str(error))[0].rstrip(".") for error in left_out]
            more = f" So were {len(reasons) - 3:,} more files." if len(reasons) > 3 else ""
            warn(f"Left out of the corpus: {'; '.join(reasons[:3])}.{more}")

    def _each(
        self, files: Sequence[Path], left_out: list[NotACorpusError], advance: Callable[[int], None] | None = None
    ) -> Iterator[Document]:
        """What is no corpus is refused if it was named, and else noted in `left_out`."""
        for file in files:
            is_named = bool(self._named) and file.resolve() in self._named
            for stream in streams(file, advance):
                is_chosen = is_named and not stream.is_member
                try:
                    document = open_document(stream, self._options, self._errors)
                    if document and not is_chosen and _is_misnamed(document, stream.suffix):
                        raise NotACorpusError(f"{stream.name} is not what its name says. To count it, name it.")
                except NotACorpusError as error:
                    if is_chosen:
                        raise
                    left_out.append(error)
                    continue
                if document:
                    yield document

    def _language(self, seen: list[Document]) -> str:
        if len(self.files) > _FILES_SURVEYED:
            largest = sorted(self.files, key=lambda file: (-file.stat().st_size, file.name))[:_FILES_SURVEYED]
            with closing(self._each(largest, [])) as documents:  # type: ignore[type-var]
                seen = list(islice(documents, _FILES_SURVEYED)) or seen
        return guess_language(word for document in seen for word in _words_of(document))


def _is_misnamed(document: Document, suffix: str) -> bool:
    return suffix in _NEVER_PLAIN_TEXT and document.reading.format in ("raw", "tokenised", "tagged")


def _check_alike(first: str, kind: str | None, document: Document) -> None:
    """Running text in any container goes together, but not with tagged words or a treebank."""
    kinds = {kind, document.reading.kind}
    if len(kinds) > 1 and kinds != {"raw", "tokenised"}:
        raise DsmoptError(
            f"The files differ in format: {first} is {kind}, {document.name} is {document.reading.kind}. "
            "Count them apart, or give the format."
        )


def _format_in_words(document: Document) -> str:
    reading = document.reading
    return f"{reading.format} ({', '.join(reading.details)})" if reading.details else reading.format


def _treebank_sentences(document: Document) -> Iterator[list[str]]:
    from dsmopt.data.corpora.treebank import sentences  # it loads the compiler

    with suppress(DsmoptError):  # the sample is cut short
        yield from ([fields[1] for _, fields in sentence] for sentence in sentences(document.name, [document.sample]))


def _words_of(document: Document) -> list[str]:
    """Those of the start, without their tags and other fields."""
    if document.reading.kind == "conllu":
        return [word for sentence in _treebank_sentences(document) for word in sentence]
    size = _CHARACTERS_FOR_LANGUAGE * (2 if document.reading.kind == "tagged" else 1)
    return [re.split(f"[_/|{FIELD_MARK}]", chunk)[0].strip(".,;:!?") for chunk in document.sample[:size].split()]


def _first_sentence(document: Document, tokeniser: Tokeniser) -> list[str]:
    """As tokens, with their tags. A title of a word or two is passed over, as it shows little."""
    if tokeniser.kind == "conllu":
        sentences = list(islice(_treebank_sentences(document), 5))
    else:
        split, sentences = getattr(tokeniser, tokeniser.kind), []
        for line in [line for line in tidy(document.sample).split("\n", 200)[:200] if line.strip()][:5]:
            sentences.append([])
            for token in (token for chunk in line.split()[: 3 * _LONGEST_SENTENCE_SHOWN] for token in split(chunk)):
                if token == SENTENCE_END:
                    sentences.append([])
                else:
                    sentences[-1].append(token)
    shown = next((tokens for tokens in sentences if len(tokens) > 2), max(sentences, key=len, default=[]))
    fields = [token.split(FIELD_MARK)[:2] for token in shown[:_LONGEST_SENTENCE_SHOWN]]
    return ["/".join([lower_case(form, tokeniser.language), *filter(None, tag)]) for form, *tag in fields]
