"""Opening a user's file, and naming the formats that are not ours to read."""

import io
import lzma
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from xopen import xopen

from dsmopt.errors import DsmoptError, did_you_mean, listed

HEAD_BYTES = 1 << 18
_DAMAGE = EOFError, OSError, lzma.LZMAError, zipfile.BadZipFile
_DOCUMENTATION = re.compile(
    r"(^|/)(\.|~\$|(readme|licen[cs]e|copying|citation|changelog|meta(data)?|thumbs|desktop)\b)[^/]*$|\.(md|pdf|json)$",
    re.IGNORECASE,
)
_FOREIGN = {
    rb"(#.*\n)*1(-\d+)?\t([^\t\n]*\t){2}[A-Z_]+(\t[^\t\n]*){6}\n": "a CoNLL-U treebank.",
    rb"\xba\x16\x4f\x2f": "a fastText binary model, not word2vec binary. Use the .vec file that comes with it.",
    rb"\x80[\x02-\x05]|\([dl]p\d\n|ccopy_reg\n": "a Python pickle, such as a saved gensim model. "
    "Reading one can run code, so dsmopt never does. "
    "If you trust it, load it yourself and pass the object to dsmopt.load, or call save_word2vec_format.",
    rb"\xff\xfe|\xfe\xff": "UTF-16 text. Save it as UTF-8.",
    rb"\xd0\xcf\x11\xe0": "an old Excel or Word file. Save it as CSV in UTF-8.",
    rb"\x89HDF": "an HDF5 file. Load it with pandas.read_hdf and pass the data frame to dsmopt.",
    rb"PAR1\x15|ARROW1": "a Parquet or Arrow file. Load it with pandas and pass the data frame to dsmopt.",
    rb"SQLite format 3": "an SQLite database. Export the table as text.",
    rb"RD[AX][23]\n|X\n\x00\x00": "an R data file. Export the table with write.table.",
    rb"%PDF-": "a PDF document. Copy its table into a text file.",
    rb"FiFu": "a finalfusion file. Convert it to word2vec text.",
    rb"(?s:.{257})ustar[\x00 ]": "a tar archive. Unpack it and name one of its files.",
    rb"version https://git-lfs": "a Git LFS pointer, not the data. Run `git lfs pull`.",
    rb"(?i:\s*<(!doctype|html|\?xml))": "an HTML or XML page. If it is a download, fetch the raw file instead.",
    rb'\s*(\{\s*"|\[\s*[\[{])': "JSON. Load it in Python and pass the data to dsmopt, or save it as a text table.",
    rb"![a-z]+[A-Za-z]*(Frequencies|Tuples)\s": "a file of counts from the thesis author's Java program, a format that "
    "dsmopt does not read. Count the corpus with `dsmopt count`, or save the counts as `word feature count`.",
    rb"term\tf\b": "a wordspace table of marginal frequencies. Name the file of triplets that comes with it.",
}


def existing_file(name: str | os.PathLike[str]) -> Path:
    path = Path(name).expanduser()
    if path.is_dir():
        raise DsmoptError(f"{path} is a folder. Name one of its files.")
    if not path.exists():
        neighbours = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
        raise DsmoptError(f"There is no file {path}.{did_you_mean(path.name, neighbours)}")
    if not path.is_file():
        raise DsmoptError(f"{path} is a pipe or a device, which cannot be read twice. Save the data in a file.")
    return path


def archive_members(path: Path) -> list[str]:
    """The files in a zip archive; none if `path` is anything else."""
    with path.open("rb") as file:
        if file.read(4) != b"PK\x03\x04":
            return []
    with reporting_damage(path), zipfile.ZipFile(path) as archive:
        return [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]


def is_documentation(name: str) -> bool:
    """Whether a file only comes with the data: a README, a licence, metadata, or something hidden."""
    return _DOCUMENTATION.search(name) is not None


def is_workbook(path: Path) -> bool:
    return "xl/workbook.xml" in archive_members(path)


@contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        around = error.object[max(0, error.start - 20) : error.end + 20].decode(errors="replace")
        raise DsmoptError(f"{path} is not UTF-8 text (near {around!r}). Save it as UTF-8.") from None
    except Exception as error:
        # xopen's faster decompressors are optional, so their errors cannot be imported.
        if not isinstance(error, _DAMAGE) and type(error).__name__ not in ("IsalError", "ZstdError", "error"):
            raise
        raise DsmoptError(f"{path} cannot be read, and may be damaged or cut short: {error}") from None


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The content of a plain or compressed file."""
    members = _data_members(archive_members(path))
    if len(members) > 1:
        raise DsmoptError(f"{path} is a zip archive of {listed(members)}. Unpack it and name one file, or save as CSV.")
    with reporting_damage(path), ExitStack() as stack:
        if members:
            yield stack.enter_context(stack.enter_context(zipfile.ZipFile(path)).open(members[0]))
        else:
            yield stack.enter_context(xopen(path, "rb", threads=0))


def _data_members(members: list[str]) -> list[str]:
    """An archive's files without their documentation. Of vectors saved both as text and as binary, the binary."""
    data = [name for name in members if not is_documentation(name)] or members
    outermost = min((name.count("/") for name in data), default=0)
    data = [name for name in data if name.count("/") == outermost]  # folders beside the data hold its parts
    return [name for name in data if not (name.endswith(".txt") and f"{name[:-4]}.bin" in data)]


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    with open_bytes(path) as stream:
        yield io.TextIOWrapper(stream, encoding="utf-8-sig")


def read_head(path: Path) -> bytes:
    """The first bytes of the content. Refuses an empty file, and a known format that no reader takes."""
    with open_bytes(path) as stream:
        head = stream.read(HEAD_BYTES)
    if not head.removeprefix(b"\xef\xbb\xbf").strip():
        raise DsmoptError(f"{path} is empty.")
    for signature, description in _FOREIGN.items():
        if re.match(signature, head):
            raise DsmoptError(f"{path} is {description}")
    return head
