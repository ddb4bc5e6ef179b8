"""Writing word vectors in the formats that other tools read."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO

import numpy as np
import orjson
import scipy.sparse as sp

_BUFFER_BYTES = 1 << 20


def write_word2vec(path: Path, labels: Sequence[str], matrix: np.ndarray, rows: Sequence[int], *, binary: bool) -> None:
    """Write `matrix[rows[i]]` for `labels[i]`. The matrix is finite and in single precision."""
    with path.open("wb", buffering=_BUFFER_BYTES) as file:
        file.write(b"%d %d\n" % (len(labels), matrix.shape[1]))
        for label, row in zip(labels, rows, strict=True):
            values = matrix[row].astype("<f4", copy=False).tobytes() if binary else _as_text(matrix[row])
            file.write(b"%b %b\n" % (label.encode(), values))


def _as_text(vector: np.ndarray) -> bytes:
    """The shortest digits that read back exactly, several times as fast as Python's own formatting."""
    return orjson.dumps(vector, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].replace(b",", b" ")


def write_sparse(path: Path, pieces: Iterable[sp.csr_array]) -> int:
    """Write what `scipy.sparse.save_npz` would of the stacked pieces, holding one at a time. Returns their width."""
    row_lengths, width = [np.zeros(1, np.int64)], 0
    with tempfile.TemporaryFile(dir=path.parent) as values, tempfile.TemporaryFile(dir=path.parent) as columns:
        for piece in pieces:
            values.write(piece.data.astype("<f8", copy=False).data)
            columns.write(piece.indices.astype("<i4", copy=False).data)
            row_lengths.append(np.diff(piece.indptr))
            width = piece.shape[1]
        starts = np.cumsum(np.concatenate(row_lengths))
        with path.open("wb") as file:
            np.savez(file, format=b"csr", shape=(len(starts) - 1, width), indptr=starts, _is_array=True)
        with zipfile.ZipFile(path, "a") as archive:
            _move_into(archive, "data", values, "<f8", int(starts[-1]))
            _move_into(archive, "indices", columns, "<i4", int(starts[-1]))
    return width


def _move_into(archive: zipfile.ZipFile, name: str, content: IO[bytes], dtype: str, length: int) -> None:
    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
        np.lib.format.write_array_header_1_0(member, {"descr": dtype, "fortran_order": False, "shape": (length,)})
        content.seek(0)
        shutil.copyfileobj(content, member, _BUFFER_BYTES)
    content.close()  # frees its room on the disk
