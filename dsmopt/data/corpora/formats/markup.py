"""XML, TEI, ALTO, PAGE and HTML, as running text or as tagged words."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from html.entities import html5
from itertools import repeat
from xml.parsers import expat

from dsmopt.data.corpora.formats.fields import WORDS_IN_PROSE, text_elsewhere
from dsmopt.data.corpora.formats.plain import HYPHENS
from dsmopt.data.corpora.formats.reading import DOCUMENT_END, PARAGRAPH_END, Document
from dsmopt.data.corpora.tags import is_known
from dsmopt.data.words.tokens import FIELD_MARK
from dsmopt.errors import DsmoptError

# Elements that never end a sentence, and those that do. Others do unless they stand in running text.
INLINE = {
    "a", "abbr", "add", "align", "anchor", "b", "bdi", "big", "c", "choice", "cite", "code", "corr", "date", "del",
    "em", "emph", "ex", "expan", "font", "foreign", "g", "gap", "hi", "i", "ins", "lb", "mark", "milestone", "mw",
    "mwe", "name", "ne", "num", "orgname", "pause", "pb", "pc", "persname", "phr", "placename", "q", "ref",
    "reg", "rs", "said", "small", "span", "strong", "sub", "sup", "supplied", "term", "time", "title", "tok", "token",
    "trunc", "u", "unclear", "w", "wbr", "word", "am", "app", "damage", "lem", "rdggrp", "subst",
}  # fmt: skip
_BLOCKS = {
    "ab", "article", "blockquote", "body", "cell", "dd", "div", "doc", "dt", "h1", "h2", "h3", "h4", "h5", "h6",
    "head", "hr", "item", "l", "lg", "li", "p", "row", "s", "section", "sentence", "sp", "td", "text", "th", "tr",
}  # fmt: skip
_NEVER_TEXT = {
    "teiheader", "header", "metadata", "meta", "standoff", "facsimile", "script", "style", "fw", "del", "figdesc",
    "rdg", "formula", "gap", "speaker", "vocal", "kinesic", "incident",
}  # fmt: skip
_WORDS = {"w", "c", "pc", "tok", "token", "word"}
_SENTENCES = {"s", "sentence"}
_WRAPPERS = ("text", "body", "content")
_REMARKS = {"note", "desc"}  # an editor's, unless they are all that a record has
_NOT_TEXT_IN_HTML = {"head", "title", "script", "style", "nav", "footer", "noscript", "template", "svg", "select"}
_FIELDS = {"id", "url", "link", "guid", "date", "pubdate", "timestamp", "author", "source", "category", "lang", "year"}
_OLD_READINGS = {"sic", "orig", "abbr"}  # in a <choice>, beside their modern forms
_TAGS = ("c5", "c7", "upos", "pos", "tag", "ctag", "msd", "ana", "type")

_LINE_END, _WITHIN_WORD = "\r", "\x1f"  # of the printed page; a parser gives neither character
_HYPHEN_AT_LINE_END = re.compile(rf"([{HYPHENS}]) *\r\s*+(?=\w)")
_START = re.compile(r"\s*<(\?xml|!doctype|!--|[a-z_][\w:.-]*(\s+[\w:.-]+\s*=|\s*/?>))", re.I)
_HTML = re.compile(r"<!doctype\s+html|<html[\s>]", re.I)
_DOCTYPE = re.compile(r"<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>", re.S)
_DECLARATION = re.compile(r"\ufeff?<\?xml\s[^>]*\?>")
_ANY_WRAPPER = re.compile(rf"<(?:\w+:)?(?:TEI|{'|'.join(_WRAPPERS)})[\s>]", re.I)
_TAGGED_WORD = re.compile(rf"""<w [^>]*\b(?:{"|".join(_TAGS[:-1])})="[^>]*>""")
_SCAN = re.compile(r"<(?:\w+:)?(alto|PcGts)[\s>]")


def looks_like_markup(start: str) -> bool:
    """Return whether this is XML or HTML. Markers such as `<unk>` do not close, or not around the lines."""
    opening = _START.match(start)
    if opening is None:
        return False
    if opening[1][0] in "?!":
        return True
    name = re.split(r"[\s/>]", opening[1])[0]
    return f"</{name}>" in start or len(re.findall(r"</\w", start)) >= 2 or name.lower() in ("html", "doc", "text")


def markup_document(start: str, blocks: Iterator[str], file: str, asked: str | None, is_html: bool) -> Document:
    is_html = is_html or bool(_HTML.search(start[:2000]))
    document = Document(file, "html" if is_html else "xml", iter(()))
    collector: _Collector
    if not is_html and (scan := _SCAN.search(start[:2000])):
        collector = _AltoCollector() if scan[1] == "alto" else _PageCollector()
        document.details = ["ALTO" if scan[1] == "alto" else "PAGE"]
    elif asked:
        collector = _TextCollector(document, asked.lower().replace(" ", "").split(","), is_asked=True)
    else:
        collector = _TextCollector(document, _WRAPPERS if not is_html and _ANY_WRAPPER.search(start) else ())
    # SGML, as in Gigaword and Reuters, has no declaration and need not be well formed.
    is_lenient = is_html or not (_DECLARATION.match(start.lstrip()) or _is_well_formed(start))
    document.texts = _read_leniently(blocks, collector) if is_lenient else _read(blocks, collector, document)
    return document


def _parser() -> "expat.XMLParserType":
    """Return a parser that expands a file's own entities within bounds, and fetches nothing."""
    parser = expat.ParserCreate()
    parser.UseForeignDTD(True)  # an undeclared entity is then no fault
    parser.buffer_text = True
    return parser


def _is_well_formed(start: str) -> bool:
    try:
        _parser().Parse(next(_in_one_root([start])))
    except expat.ExpatError:
        return False
    return True


def _read(blocks: Iterable[str], collector: "_Collector", document: Document) -> Iterator[str]:
    def undeclared(name: str | None, *_: object) -> int:
        """HTML's named characters are often used on the strength of a DTD."""
        document.left_out[f"of the entity &{name};, which the file does not spell out"] += f"{name};" not in html5
        collector.data(html5.get(f"{name};", " "))
        return 1

    parser = _parser()
    parser.StartElementHandler, parser.EndElementHandler = collector.start, collector.end
    parser.CharacterDataHandler = collector.data
    parser.SkippedEntityHandler = parser.ExternalEntityRefHandler = undeclared
    try:
        for block in _with_words_as_text(_in_one_root(blocks)):
            parser.Parse(block)
            yield collector.take()
        parser.Parse("", True)
    except expat.ExpatError as error:
        raise DsmoptError(f"{document.name} is not well-formed XML: {error}.") from None
    yield collector.close()


def _read_leniently(blocks: Iterable[str], collector: "_Collector") -> Iterator[str]:
    from lxml import etree

    parser = etree.HTMLParser(target=collector, huge_tree=True)
    for block in blocks:
        parser.feed(block)
        yield collector.take()
    yield parser.close()


def _in_one_root(blocks: Iterable[str]) -> Iterator[str]:
    """Yield the text within one element, as corpora are often many XML documents, one after another."""
    waiting, opening = "", "<corpus>"
    for block in blocks:
        block, bracket, rest = (waiting + block).rpartition("<")
        block, waiting = (block, bracket + rest) if bracket else (rest, "")
        if "<?xml" in block or "<!DOCTYPE" in block:
            if opening and (doctype := _DOCTYPE.search(block)):
                opening = doctype[0].replace("\n", " ") + opening
            block = _DOCTYPE.sub(lambda found: "\n" * found[0].count("\n"), _DECLARATION.sub("", block))
        yield opening + block
        opening = ""
    yield f"{waiting}</corpus>"


@cache
def _name(tag: str) -> str:
    return tag.rpartition("}")[2].rpartition(":")[2].lower()


class _Collector:
    """A target for a parser, so that no tree is built."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._whole: list[str] = []  # the paragraphs that have ended
        self._waiting: list[str] = []  # the text since the last tag
        self.data = self._waiting.append

    def start(self, tag: str, attributes: Mapping[str, str]) -> None: ...

    def end(self, tag: str) -> None: ...

    def take(self) -> str:
        """Return the paragraphs that have ended since the last call."""
        text, self._whole = "".join(self._whole), []
        return _with_lines_joined(text)

    def close(self) -> str:
        self._end_paragraph()
        return self.take()

    def _end_paragraph(self, mark: str = PARAGRAPH_END) -> None:
        self._whole += ("".join(self._pieces), mark)
        self._pieces.clear()


def _with_lines_joined(text: str) -> str:
    """Return the text with spaces for the ends of printed lines. After a hyphen one stays, to be mended later."""
    if _WITHIN_WORD in text:
        text = "".join(part.strip(f"{HYPHENS} \r\n\t") for part in f"\0{text}\0".split(_WITHIN_WORD))[1:-1]
    return _HYPHEN_AT_LINE_END.sub("\\1\n", text).replace(_LINE_END, " ") if _LINE_END in text else text


class _AltoCollector(_Collector):
    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._waiting.clear()
        if _name(tag) == "string":
            is_second_half = attributes.get("SUBS_TYPE") == "HypPart2"
            self._pieces += (_WITHIN_WORD if is_second_half else " ", attributes.get("CONTENT", ""))
        elif _name(tag) == "textblock":
            self._end_paragraph()
        else:
            self._pieces.append({"hyp": "-", "textline": _LINE_END}.get(_name(tag), ""))


class _PageCollector(_Collector):
    """PAGE repeats the text for each word, line and region. The smallest that has any counts."""

    def __init__(self) -> None:
        super().__init__()
        self._open: list[tuple[str, int]] = []  # each element, and how many texts came before it
        self._texts = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._open.append((name := _name(tag), self._texts))
        self._waiting.clear()
        if name == "textregion":
            self._end_paragraph()
        elif name in ("word", "textline"):
            self._pieces.append(" " if name == "word" else _LINE_END)

    def end(self, tag: str) -> None:
        if self._open.pop()[0] == "unicode" and (text := "".join(self._waiting).strip()):
            owner, texts_before = self._open[-2]
            if owner != "glyph" and texts_before == self._texts:
                self._texts += 1
                self._pieces.append(text.replace("\n", _LINE_END))


class _TextCollector(_Collector):
    """The text within the `wrappers`, or with none all of it, without metadata and editors' additions."""

    def __init__(self, document: Document, wrappers: Iterable[str], is_asked: bool = False) -> None:
        super().__init__()
        self._document, self._wrappers, self._is_asked = document, set(wrappers), is_asked
        self._is_html = document.format == "html"
        self._open = [""]  # the names of the open elements
        self._has_text: set[int] = set()  # the depths of those that have had text of their own
        self._skipped = self._sentences = 0  # open elements that are left out, and open sentences
        self._wanted = 0 if self._wrappers else 1
        self._word: tuple[int, dict[str, str]] | None = None  # where its text starts, and its attributes
        self._is_tagged = False
        self._wrapped: dict[int, bool] = {}  # by depth, whether an open element has had a wrapper in it
        self._passed_over: dict[int, str] = {}  # and an element in it whose prose is in none
        self._records: set[str] = set()  # the elements that wrappers stand in
        self._unwrapped: dict[str, str] = {}  # those with prose and no wrapper, and where their prose is

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = _name(tag)
        self._take_text()
        if name in _WORDS and not self._skipped:
            self._word = len(self._pieces), dict(attributes)
        elif self._skipped or self._is_left_out(name):
            self._skipped += 1
        else:
            self._mark_start(name, attributes)
        self._open.append(name)

    def end(self, tag: str) -> None:
        self._take_text()
        name = self._open.pop()
        self._has_text.discard(len(self._open))
        if self._skipped:
            self._skipped -= 1
        elif name in _WORDS:
            self._end_word()
        else:
            self._mark_end(name)

    def _take_text(self) -> None:
        text, name, depth = "".join(self._waiting), self._open[-1], len(self._open) - 1
        self._waiting.clear()
        if self._skipped or not text:
            return
        if not self._wanted:
            if len(text.split()) > WORDS_IN_PROSE:
                self._passed_over[depth] = name
            return
        if FIELD_MARK in text:
            self._is_tagged = True
        elif not text.isspace():
            self._has_text.add(depth)
        # Lines of a paragraph are wrapped at will. Text directly in a document's element keeps its own lines.
        is_document = not self._is_html and (name == "doc" or name in self._wrappers)
        keeps_lines = name == "pre" or (is_document and depth in self._has_text)
        self._pieces.append(text if keeps_lines else text.replace("\n", _LINE_END))

    @property
    def _is_after_text(self) -> bool:
        return len(self._open) - 1 in self._has_text

    def close(self) -> str:
        if not self._is_asked and (records := sorted(self._records & self._unwrapped.keys())):
            raise text_elsewhere(self._document, f"<{self._unwrapped[records[0]]}>")
        return super().close()

    def _is_left_out(self, name: str) -> bool:
        if name in self._wrappers:
            return False
        if self._is_html:
            return name in _NOT_TEXT_IN_HTML
        parent = self._open[-1]
        if name in _OLD_READINGS:
            return parent == "choice"
        in_running_text = self._is_after_text or parent in ("p", "s", "l", "ab", "head", "u") or bool(self._sentences)
        if name in _REMARKS:
            return in_running_text or (bool(self._wrappers) and bool(self._wanted))
        return name in _NEVER_TEXT or (name in _FIELDS and not in_running_text and not self._wrappers)

    def _mark_start(self, name: str, attributes: Mapping[str, str]) -> None:
        if name in self._wrappers:
            if not self._wanted:
                self._records.add(self._open[-1])
                self._wrapped[len(self._open)] = True
                if f"element {name}" not in self._document.details:
                    self._document.details.append(f"element {name}")
            self._wanted += 1
        if name in ("lb", "pb", "cb"):
            self._pieces.append(_WITHIN_WORD if attributes.get("break") == "no" else _LINE_END)
        elif name == "br":
            self._pieces.append(" " if self._sentences else "\n")
        elif name in _BLOCKS or not (name in INLINE or self._is_after_text) or (name == "u" and not self._is_html):
            self._break(name)
        self._sentences += name in _SENTENCES and not self._is_html

    def _mark_end(self, name: str) -> None:
        self._sentences -= name in _SENTENCES and not self._is_html
        self._wanted -= name in self._wrappers
        if name == "doc" or (name in self._wrappers and not self._wanted):
            self._end_paragraph(DOCUMENT_END)
        elif name in _BLOCKS or (name == "title" and not self._is_after_text):
            self._break(name)
        if not self._wanted:
            depth = len(self._open) + 1
            is_wrapped, prose = self._wrapped.pop(depth, False), self._passed_over.pop(depth, None)
            if prose and not is_wrapped:
                self._unwrapped[name] = self._passed_over[depth - 1] = prose

    def _break(self, name: str) -> None:
        if self._sentences and name not in _SENTENCES:
            self._pieces.append(" ")
        elif not self._word:
            self._end_paragraph()

    def _end_word(self) -> None:
        (first, attributes), self._word = self._word or (len(self._pieces), {}), None
        form = "_".join(_with_lines_joined("".join(self._pieces[first:])).replace("-\n", "").split())
        tag, lemma = (
            _tag(*map(attributes.get, _TAGS)),
            "_".join(attributes.get("lemma", attributes.get("hw", "")).split()),
        )
        self._is_tagged |= bool(tag or lemma)
        if self._is_tagged and form and FIELD_MARK not in form:
            self._pieces[first:] = [" ", FIELD_MARK.join([form, tag, lemma])]
        self._pieces.append(" ")


def _with_words_as_text(blocks: Iterable[str]) -> Iterator[str]:
    """Yield the XML with its simple tagged words as `_end_word` would write them, which takes a third of the time."""
    mark = FIELD_MARK
    for block in blocks:
        first = _TAGGED_WORD.search(block)
        if first is None:
            yield block
            continue
        lemma = "hw" if " hw=" in first[0] else "lemma"
        values = dict(re.findall(r' (\w+)="([^"]*)"', first[0]))
        tag = min(_TAGS, key=lambda name: (name not in values, not is_known(_tag(values.get(name), None))))
        attribute = rf' (?:{tag}="([^"<]*+)"|{lemma}="([^"<\s]*+)"|(?!{lemma}=)[^=>]++="[^"]*+")'
        parts = re.split(rf"<(?:w(?=[^>]*? {tag}=)|pc|c)(?:{attribute})*>([^<\s]++) ?</(?:w|pc|c)>", block)
        words = zip(parts[3::4], map(_tag, parts[1::4], repeat(None)), parts[2::4], parts[4::4], strict=True)
        yield parts[0] + "".join(
            [f" {form}{mark}{tag}{mark}{lemma or ''} {after}" for form, tag, lemma, after in words]
        )


@lru_cache(1 << 14)
def _tag(*values: str | None) -> str:
    """Return the best tag among `NN1`, `#Ncmsn`, `mte:Ncmsn` and `UPosTag=NOUN`. The last must be one that we know."""
    tags = [re.sub(r"^(#|mte:|UPosTag=)|\|.*", "", (value or "").strip().partition(" ")[0]).upper() for value in values]
    return next(filter(is_known, filter(None, tags)), next(filter(None, tags[:-1]), ""))
