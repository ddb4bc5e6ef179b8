"""XML, TEI and HTML, as running text or as tagged words."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from html.entities import html5
from itertools import chain

from dsmopt.data.corpora.formats.reading import DOCUMENT_END, PARAGRAPH_END, NotACorpusError, Reading
from dsmopt.data.corpora.streams import whole_lines
from dsmopt.data.corpora.tags import is_known
from dsmopt.data.words.tokens import FIELD_MARK
from dsmopt.errors import DsmoptError

# Elements that never end a sentence, and those that always do. Others do unless they stand in running text.
INLINE = {
    "a", "abbr", "b", "bdi", "big", "c", "choice", "cite", "code", "corr", "date", "del", "em", "emph", "expan", "font",
    "foreign", "g", "gap", "hi", "i", "ins", "lb", "mark", "milestone", "mw", "mwe", "name", "ne", "num", "orgname",
    "pb", "pc", "persname", "phr", "placename", "q", "ref", "reg", "rs", "said", "small", "span", "strong", "sub",
    "sup", "term", "time", "title", "tok", "token", "u", "w", "wbr", "word",
}  # fmt: skip
BLOCKS = {
    "ab", "article", "blockquote", "body", "br", "cell", "dd", "div", "doc", "dt", "h1", "h2", "h3", "h4", "h5", "h6",
    "head", "hr", "item", "l", "lg", "li", "p", "row", "s", "section", "sentence", "sp", "speaker", "td", "text", "th",
    "tr",
}  # fmt: skip
_WORDS = {"w", "c", "pc", "tok", "token", "word"}
_NEVER_TEXT = {"teiheader", "header", "metadata", "meta", "script", "style", "fw", "del", "figdesc", "rdg", "formula"}
_NOT_TEXT_IN_HTML = {"head", "title", "script", "style", "nav", "footer", "noscript", "template", "svg", "select"}
_FIELDS = {"id", "url", "link", "guid", "date", "pubdate", "timestamp", "author", "source", "category", "lang", "year"}
_OLD_READINGS = {"sic", "orig", "abbr"}  # in a <choice>, beside their modern forms
_TAG_ATTRIBUTES = ("c5", "c7", "upos", "pos", "tag", "ctag", "msd", "ana", "type")

_START = re.compile(r"\s*<(\?xml|!doctype|!--|[a-z_][\w:.-]*(\s+[\w:.-]+\s*=|\s*/?>))", re.I)
_HTML = re.compile(r"<!doctype\s+html|<html[\s>]", re.I)
_PROLOGUE = re.compile(r"<\?xml[^>]*\?>|<!DOCTYPE[^>\[]*>", re.I)
_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)(\w+;)")
_TEXT_ELEMENT = re.compile(r"<(?:\w+:)?(text|body|content)[\s>]", re.I)
_TAGGED_WORD = re.compile(rf"<(?:\w+:)?(?:w|tok|token|word)\s[^>]*?\b(?:{'|'.join(_TAG_ATTRIBUTES[:-1])})=", re.I)


def looks_like_markup(start: str) -> bool:
    """Markers such as `<s>` and `<unk>` in plain text are no markup: they do not close, or not around the lines."""
    opening = _START.match(start)
    if opening is None:
        return False
    if opening[1][0] in "?!":
        return True
    name = re.split(r"[\s/>]", opening[1])[0]
    return f"</{name}>" in start or len(re.findall(r"</\w", start)) >= 2 or name.lower() in ("html", "doc", "text")


def markup_reading(start: str, file: str, asked: str | None, is_html: bool) -> Reading:
    if re.search(r"<mediawiki[\s>]", start[:1000]):
        raise NotACorpusError(f"{file} is a MediaWiki dump, full of wiki markup. Run WikiExtractor on it first.")
    is_html = is_html or bool(_HTML.search(start[:2000]))
    wrapper = None if is_html else _TEXT_ELEMENT.search(start)
    only = asked.lower() if asked else wrapper[1].lower() if wrapper else None
    is_tagged = not is_html and bool(_TAGGED_WORD.search(start))
    # SGML, as in Gigaword and Reuters, has no declaration and need not be well formed.
    is_lenient = is_html or (not start.lstrip().startswith("<?xml") and not _is_well_formed(start))
    read = partial(_read, file=file, only=only, is_html=is_html, is_lenient=is_lenient, is_tagged=is_tagged)
    details = (f"element {only}",) if only else ()
    return Reading("html" if is_html else "xml", read, "tagged" if is_tagged else None, details=details)


def _is_well_formed(start: str) -> bool:
    from lxml import etree

    try:
        etree.XMLParser(resolve_entities=False).feed(f"<corpus>{_with_characters(_PROLOGUE.sub('', start))}")
    except etree.XMLSyntaxError:
        return False
    return True


def _with_characters(text: str) -> str:
    """HTML's named characters, which XML files use on the strength of a DTD that we do not fetch."""
    return _ENTITY.sub(lambda entity: "".join(f"&#{ord(each)};" for each in html5.get(entity[1], " ")), text)


def _read(
    blocks: Iterable[str], file: str, only: str | None, is_html: bool, is_lenient: bool, is_tagged: bool
) -> Iterator[str]:
    from lxml import etree

    collector = _TextCollector(only, is_html, is_tagged)
    if is_lenient:
        parser = etree.HTMLParser(target=collector, huge_tree=True)
    else:
        parser = etree.XMLParser(target=collector, huge_tree=True, resolve_entities=False)
        blocks = _in_one_root(blocks)
    try:
        for block in blocks:
            parser.feed(block)
            yield collector.take()
        parser.close()
    except etree.XMLSyntaxError as error:
        yield collector.take()
        raise DsmoptError(f"{file} is not well-formed XML: {error.msg}.") from None
    yield collector.take()


def _in_one_root(blocks: Iterable[str]) -> Iterator[str]:
    """Corpora are often many XML documents, one after another."""
    internal_subset = re.compile(r"<!DOCTYPE[^>\[]*\[.*?\]\s*>", re.S)
    bare = (_with_characters(_PROLOGUE.sub("", internal_subset.sub("", block))) for block in whole_lines(blocks))
    return chain(["<corpus>"], bare, ["</corpus>"])


class _TextCollector:
    """A target for lxml's parsers, so that no tree is built."""

    def __init__(self, only: str | None, is_html: bool, is_tagged: bool) -> None:
        self._only, self._is_html, self._is_tagged = only, is_html, is_tagged
        self._pieces: list[str] = []
        self._open = [""]  # the names of the open elements
        self._has_text = [False]  # whether each has had text of its own
        self._skipped_from: int | None = None  # the depth of the element that is being left out
        self._wanted = 0 if only else 1
        self._word: tuple[int, Mapping[str, str]] | None = None  # where its text starts, and its attributes
        self._is_joining = False

    def take(self) -> str:
        done = self._word[0] if self._word else len(self._pieces)
        text = "".join(self._pieces[:done])
        del self._pieces[:done]
        self._word = self._word and (0, self._word[1])
        return text

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = tag.rpartition("}")[2].rpartition(":")[2].lower()
        if self._skipped_from is None and self._is_left_out(name):
            self._skipped_from = len(self._open)
        elif self._skipped_from is None:
            self._mark_start(name, attributes)
        self._wanted += name == self._only
        self._open.append(name)
        self._has_text.append(False)

    def end(self, tag: str) -> None:
        name = self._open.pop()
        self._has_text.pop()
        self._wanted -= name == self._only
        if self._skipped_from is not None:
            self._skipped_from = None if self._skipped_from == len(self._open) else self._skipped_from
        elif name in _WORDS:
            self._end_word()
        elif name in BLOCKS or name == self._only or (name == "title" and not self._has_text[-1]):
            self._pieces.append(DOCUMENT_END if name in (self._only, "doc") else PARAGRAPH_END)

    def data(self, text: str) -> None:
        if self._skipped_from is not None or not self._wanted:
            return
        if self._is_joining:
            text = text.lstrip()
            self._is_joining = not text
        if text and not text.isspace():
            self._has_text[-1] = True
        # Lines of a paragraph are wrapped at will. Text directly in a document's element keeps its own lines.
        keeps_lines = not self._is_html and self._open[-1] in (self._only, "doc") and self._has_text[-1]
        self._pieces.append(text if keeps_lines or self._open[-1] == "pre" else text.replace("\n", " "))

    def close(self) -> None:
        self._pieces.append(PARAGRAPH_END)

    def _is_left_out(self, name: str) -> bool:
        if name == self._only:
            return False
        if self._is_html:
            return name in _NOT_TEXT_IN_HTML
        in_running_text = self._has_text[-1] or self._open[-1] in ("p", "s", "l", "ab", "head")
        return (
            name in _NEVER_TEXT
            or (name in _OLD_READINGS and self._open[-1] == "choice")
            or (name == "note" and in_running_text)
            or (name in _FIELDS and not in_running_text and not self._only)
        )

    def _mark_start(self, name: str, attributes: Mapping[str, str]) -> None:
        if name in _WORDS:
            self._word = (len(self._pieces), dict(attributes)) if self._is_tagged else None
        elif name in ("lb", "pb", "cb") and attributes.get("break") == "no":  # within a word
            if self._pieces:
                self._pieces[-1] = self._pieces[-1].rstrip().removesuffix("-")
            self._is_joining = True
        elif name in ("lb", "pb", "cb"):
            self._pieces.append(" ")
        elif name in BLOCKS or not (name in INLINE or self._has_text[-1]) or (name == "u" and not self._is_html):
            self._pieces.append(PARAGRAPH_END)

    def _end_word(self) -> None:
        if self._word is None:
            self._pieces.append(" ")
            return
        (first, attributes), self._word = self._word, None
        form = "_".join("".join(self._pieces[first:]).split())
        tags = [_tag_in(attributes[name]) for name in _TAG_ATTRIBUTES if attributes.get(name, "").strip()]
        tag = next(filter(is_known, tags), tags[0] if tags else "")
        lemma = "_".join(attributes.get("lemma", attributes.get("hw", "")).split())
        self._pieces[first:] = [f" {FIELD_MARK.join([form, tag, lemma])} "] if form else []


def _tag_in(value: str) -> str:
    """The tag in `NN1`, `#Ncmsn`, `mte:Ncmsn` or `UPosTag=NOUN|Number=Sing`."""
    return re.sub(r"^(#|mte:|UPosTag=)|\|.*", "", value.split()[0]).upper()
