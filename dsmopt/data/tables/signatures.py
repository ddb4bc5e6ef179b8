"""The formats that show by their first bytes, each with what to do where it cannot be read."""

import re
from codecs import BOM_UTF8
from typing import NamedTuple

_AS_TEXT = "Save it as plain text, or a table as CSV, in UTF-8."
_UNPACK = "Unpack it first."
_BY_PANDAS = "Load it with pandas, and pass the data frame or its column of texts to dsmopt."
_AS_SOURCE = "Use it as a study's source."
_WORDS_ONLY = "Export what was said as plain text."


class Signature(NamedTuple):
    key: str
    pattern: bytes
    name: str
    remedy: str

    def refusal(self, file: object) -> str:
        return f"{file} is {self.name}. {self.remedy}"


_BINARY = [
    ("zip", rb"PK\x03\x04", "a zip archive", _UNPACK),
    ("tar", rb"(?s:.{257})ustar[\x00 ]", "a tar archive", "Unpack it and name one of its files."),
    ("archive", rb"7z\xbc\xaf|Rar!\x1a|\x04\x22\x4d\x18|\x1f\x9d", "a 7z, RAR, LZ4 or .Z archive", _UNPACK),
    ("pzstd", rb"[\x50-\x5f]\x2a\x4d\x18", "a Zstandard file", _UNPACK),
    ("utf-16", rb"\xff\xfe|\xfe\xff", "UTF-16 text", "Save it as UTF-8."),
    ("pdf", rb"%PDF-", "a PDF document", _AS_TEXT),
    ("rtf", rb"\{\\rtf", "an RTF document", _AS_TEXT),
    ("office", rb"\xd0\xcf\x11\xe0", "an old Excel or Word file", _AS_TEXT),
    ("parquet", rb"PAR1\x15|ARROW1|\xff\xff\xff\xff", "a Parquet or Arrow file", _BY_PANDAS),
    ("hdf5", rb"\x89HDF", "an HDF5 file", _BY_PANDAS),
    ("statistics", rb"\$FL[23]|<stata_dta>", "an SPSS or Stata file", _BY_PANDAS),
    ("sqlite", rb"SQLite format 3", "an SQLite database", "Export the table as CSV."),
    ("r", rb"RD[AX][23]\n|X\n\x00\x00", "an R data file", "Export the table with write.csv."),
    ("npy", rb"\x93NUMPY", "a NumPy array", _AS_SOURCE),
    ("finalfusion", rb"FiFu", "a finalfusion file", "Convert it to word2vec text."),
    ("fasttext", rb"\xba\x16\x4f\x2f", "a fastText binary model", "Use the .vec file that comes with it."),
    ("pickle", rb"\x80[\x02-\x05]|\([dl]p\d\n|ccopy_reg\n", "a Python pickle, such as a saved gensim model",
     "Reading one can run code, so dsmopt never does. If you trust it, load it and pass the object to dsmopt."),
    ("lfs", rb"version https://git-lfs", "a Git LFS pointer, not the data", "Run `git lfs pull`."),
]  # fmt: skip
_XML = rb"(?s:\s*<.{0,1000}?)?(?<![^>\s])<(\w+:)?"
_TEXT = [
    ("market", rb"%%MatrixMarket", "a Matrix Market matrix", _AS_SOURCE),
    ("java", rb"![a-z]+[A-Za-z]*(Frequencies|Tuples)\s", "a file of counts from the thesis author's Java program",
     "Count the corpus with `dsmopt count`, or save the counts as `word feature count`."),
    ("marginals", rb"term\tf\b", "a wordspace table of marginal frequencies",
     "Name the file of triplets that comes with it."),
    ("warc", rb"WARC/\d", "a web archive", "Extract its text first."),
    ("trees", rb"\s*\(\s*(ROOT|TOP)?\s*\(\s*[A-Z][A-Z-]*\s+\(", "a file of bracketed trees", "Convert it to CoNLL-U."),
    ("subtitles", rb"WEBVTT|\[Script Info\]|\s*(\d+\s+)?\d+:\d\d:\d\d[,.]\d+( *-->|,\d+:\d\d:)", "a file of subtitles",
     _WORDS_ONLY),
    ("chat", rb"@(UTF8|Begin|Font:)\s", "a CHAT transcript", "Export what was said with CLAN's `flo +cr`."),
    ("textgrid", rb'File type = "ooTextFile', "a Praat TextGrid", _WORDS_ONLY),
    ("toolbox", rb"\\(_sh|ref|id) ", "a Toolbox file", _WORDS_ONLY),
    ("latex", rb"(%.*\s+)*+\\documentclass", "a LaTeX document", "Convert it to plain text, as with pandoc."),
    ("mbox", rb"From \S+ +\w{3} \w{3} +\d+ \d\d:\d\d", "a mailbox", "Export the messages' bodies as text."),
    ("wiki", _XML + rb"mediawiki[\s>]", "a MediaWiki dump, full of wiki markup", "Run WikiExtractor on it first."),
    ("tiers", _XML + rb"(ANNOTATION_DOCUMENT|basic-transcription|FoLiA|D-Spin)[\s>]",
     "an ELAN, EXMARaLDA, FoLiA or TCF file, with layers of annotation", _WORDS_ONLY),
    ("scan", _XML + rb"(mets[\s>]|document\s[^>]*FineReader)", "a METS or FineReader file",
     "Give the pages as ALTO, PAGE XML or plain text."),
    ("markup", rb"(?i:\s*<(!doctype|html|\?xml))", "an HTML or XML page",
     "If it is a download, fetch the raw file instead."),
    ("json", rb"""\s*(\{\s*"(\\.|[^"\\\n])*+"\s*:|\[\s*(\{\s*"|\[\s*["\d{[]|"(\\.|[^"\\\n])*+"\s*[,\]]"""
     rb"|\d+\s*(,\s*\d+\s*)++(\]\s*(\n|$)|,?\s*$)))", "JSON",
     "Load it in Python and pass the data to dsmopt, or save it as a text table."),
    ("conllu", rb"(#.*\n)*+1(-\d+)?\t([^\t\n]*\t){2}[A-Z_]+(\t[^\t\n]*){6}\n", "a CoNLL-U treebank",
     "Count it with `dsmopt count`."),
]  # fmt: skip
_SIGNATURES = [Signature(*row) for row in _BINARY + _TEXT]
_ANY = re.compile(b"|".join(b"(?P<_%d>%b)" % (at, each.pattern) for at, each in enumerate(_SIGNATURES)))
BINARY_KEYS = {row[0] for row in _BINARY}


def signature_of(start: bytes) -> Signature | None:
    """Return the first format that these bytes can start, if any."""
    match = _ANY.match(start.removeprefix(BOM_UTF8))
    return match and _SIGNATURES[int(str(match.lastgroup)[1:])]


def key_of(start: bytes) -> str:
    """Return the key of that format, or the empty string."""
    signature = signature_of(start)
    return signature.key if signature else ""
