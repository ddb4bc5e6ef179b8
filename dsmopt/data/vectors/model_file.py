"""The file `.dsmopt`: named arrays that are mapped, not read, with a checksum for every block of bytes.

It holds a signature and the format's version, the arrays, an index in JSON, and the index's length and checksum.
"""

import json
import math
import mmap
import struct
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from dsmopt.data.words.lemmas import Lemmatiser
from dsmopt.data.words.vocabulary import Vocabulary
from dsmopt.errors import DsmoptError

SUFFIX = ".dsmopt"
FORMAT_VERSION = 1

_SIGNATURE = b"\x89DSMOPT\n"
_START, _END = struct.Struct("<8sI"), struct.Struct("<QI")
_BLOCK_BYTES = 1 << 16  # counted from the start of each array
_CHECKED_AT_ONCE = 1 << 25  # a file of so few bytes is checked whole as it is opened
_ALIGNMENT = 64
_SPARSE_PARTS = ("data", "indices", "indptr")

Arrays = Mapping[str, Any]  # NumPy's arrays and SciPy's csr_array


def is_model_file(path: Path) -> bool:
    """Tell whether a file is meant as a saved model, by its name or its start. It may be damaged."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return path.suffix.lower() == SUFFIX or file.read(len(_SIGNATURE)) == _SIGNATURE


def json_array(value: object) -> np.ndarray:
    """Return the value as JSON in an array of bytes."""
    return np.frombuffer(json.dumps(value, separators=(",", ":")).encode(), np.uint8)


def json_value(array: np.ndarray) -> Any:
    """Return the value that `json_array` was given."""
    return json.loads(array.tobytes())


def stored_vocabulary(arrays: Arrays, language: str) -> Vocabulary:
    """Return a saved model's words. Where they are lemmas, it has the lemma of each form of its corpus too."""
    lemmatiser = Lemmatiser(language, arrays["forms"].tobytes()) if "forms" in arrays else None
    return Vocabulary(
        json_value(arrays["words"]), lemmatiser, lemmas=json_value(arrays["lemmas"]) if "lemmas" in arrays else ()
    )


def take_rows(arrays: Arrays, name: str, rows: np.ndarray | slice) -> Any:
    """Return some rows of an array. Of a dense one in a file, no others are read."""
    return arrays.take(name, rows) if isinstance(arrays, ModelFile) else arrays[name][rows]


def write_model_file(path: Path, about: Mapping[str, Any], arrays: Arrays) -> None:
    """Write the arrays, and `about` as JSON."""
    entries: dict[str, Any] = {}
    with path.open("wb") as file:
        file.write(_START.pack(_SIGNATURE, FORMAT_VERSION))
        for name, array in arrays.items():
            if isinstance(array, np.ndarray):
                entries[name] = _write_array(file, array)
            else:
                array.sort_indices()  # which could not be done in a mapped file
                parts = [_write_array(file, getattr(array, part)) for part in _SPARSE_PARTS]
                entries[name] = {"shape": array.shape, "parts": parts}
        index = json.dumps({"about": about, "arrays": entries}).encode()
        file.write(index + _END.pack(len(index), zlib.crc32(index)))


def _write_array(file: IO[bytes], array: np.ndarray) -> dict[str, Any]:
    file.write(bytes(-file.tell() % _ALIGNMENT))
    offset, content = file.tell(), np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
    file.write(content)
    checksums = [zlib.crc32(content[start : start + _BLOCK_BYTES]) for start in range(0, len(content), _BLOCK_BYTES)]
    return {"dtype": array.dtype.str, "shape": array.shape, "offset": offset, "checksums": checksums}


class ModelFile(Mapping[str, Any]):
    """A saved model's arrays by name, read-only. No byte is handed out before its block has been checked."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            start = file.read(_START.size + _END.size)
            if not start.startswith(_SIGNATURE) or len(start) < _START.size + _END.size:
                raise DsmoptError(f"{path} is damaged, or is not a saved model. `dsmopt build` and `export` write one.")
            self._content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        if (version := _START.unpack_from(start)[1]) != FORMAT_VERSION:
            raise DsmoptError(
                f"{path} is a saved model of format {version}, and this dsmopt reads format {FORMAT_VERSION}. "
                "Upgrade dsmopt if a newer one wrote it; otherwise it is damaged."
            )
        length, checksum = _END.unpack(self._content[-_END.size :])
        index = self._content[-_END.size - length : -_END.size]
        if not 0 < length == len(index) or zlib.crc32(index) != checksum:
            raise self._damaged("it is cut short, or its index has changed")
        parsed = json.loads(bytes(index))
        self.about: dict[str, Any] = parsed["about"]
        self._entries: dict[str, Any] = parsed["arrays"]
        self._unchecked: dict[str, np.ndarray] = {}  # for each array that was read in part, its blocks
        self._whole: dict[str, Any] = {}
        if len(self._content) <= _CHECKED_AT_ONCE:
            for name, entry in self._entries.items():
                for part in entry.get("parts", [entry]):
                    self._checked(name, part)

    def __reduce__(self) -> tuple[type, tuple]:
        return dict, (dict(self),)  # another process may not find the file

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __getitem__(self, name: str) -> Any:
        if name not in self._whole:
            entry = self._entries[name]
            self._whole[name] = self._sparse(name, entry) if "parts" in entry else self._checked(name, entry)
        return self._whole[name]

    def take(self, name: str, rows: np.ndarray | slice) -> Any:
        """Return some rows of an array, checking only the blocks that they lie in."""
        entry = self._entries[name]
        if name in self._whole or "parts" in entry:
            return self[name][rows]
        array = self._mapped(entry)
        unchecked = self._unchecked.setdefault(name, np.ones(len(entry["checksums"]), bool))
        row_bytes = array[:1].nbytes
        starts = (np.arange(len(array))[rows] if isinstance(rows, slice) else rows).astype(np.int64) * row_bytes
        is_needed = np.zeros_like(unchecked)
        for within_row in (*range(0, row_bytes, _BLOCK_BYTES), row_bytes - 1):
            is_needed[(starts + within_row) // _BLOCK_BYTES] = True
        self._checked(name, entry, np.flatnonzero(is_needed & unchecked).tolist())
        unchecked[is_needed] = False
        return array[rows]

    def _mapped(self, entry: dict[str, Any]) -> np.ndarray:
        shape = entry["shape"]
        return np.frombuffer(self._content, entry["dtype"], math.prod(shape), entry["offset"]).reshape(shape)

    def _checked(self, name: str, entry: dict[str, Any], blocks: list[int] | None = None) -> np.ndarray:
        array, checksums = self._mapped(entry), entry["checksums"]
        content = self._content[entry["offset"] : entry["offset"] + array.nbytes]
        for block in range(len(checksums)) if blocks is None else blocks:
            if zlib.crc32(content[block * _BLOCK_BYTES : (block + 1) * _BLOCK_BYTES]) != checksums[block]:
                raise self._damaged(f"a checksum of its part {name!r} fails")
        return array

    def _sparse(self, name: str, entry: dict[str, Any]) -> Any:
        import scipy.sparse as sp  # slow to import, and a dense model does without

        return sp.csr_array(tuple(self._checked(name, part) for part in entry["parts"]), tuple(entry["shape"]))

    def _damaged(self, how: str) -> DsmoptError:
        return DsmoptError(f"The saved model {self.path} is damaged: {how}. Copy it again, or make it anew.")
