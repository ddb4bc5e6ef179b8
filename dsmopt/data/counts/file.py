"""The counts file: a NumPy archive with a JSON header, which needs no pickle.

JSON members are arrays of UTF-8 bytes. Version 2 added `spellings` and the companions, and version 3 `spelt`.

dsmopt_counts            The first member. JSON: version, fingerprint, language, corpus_tokens, window (size and
                         weights, or null), word_limit, companions (for each kind, whether its features are prefixed),
                         spelt, and spaces, each with name and prefixed (features start with an offset or relation)
N/parts                  JSON: the members that space number N has
N/words, features        JSON: the labels, commonest first
N/indptr, indices        The cells, as compressed sparse rows
N/capped, excess         Window counts: capped[d - 1, cell] occurrences at distance d, up to 255. Each row
                         (d - 1, cell, amount) of excess adds the rest
N/counts, occurrences    Other counts: each cell's value and, if they differ, its unweighted occurrences
N/word_frequency         And feature_frequency: in the corpus, before subsampling; optional
N/relations              Dependency counts: the relation of each feature
N/forms                  JSON: the lemma of each inflected form; under `as_written` where case mattered
N/unlisted_by_word       And unlisted_by_feature: in a thinned table, the totals of the cells that were left out
N/Topics/, N/Positions/  The companions, laid out likewise
spelt/                   The fields of `SpellingCounts`, with its own two companions
spellings                JSON: how often each token was written so, case kept
"""

import json
import lzma
import os
import zipfile
import zlib
from dataclasses import fields
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any, cast

import numpy as np
import scipy.sparse as sp

from dsmopt.data.counts.distances import Distances
from dsmopt.data.counts.source import Counts
from dsmopt.data.counts.spaces import Space, WindowSpace
from dsmopt.data.counts.spellings import SpellingCounts
from dsmopt.data.words.lemmas import Lemmatiser
from dsmopt.data.words.vocabulary import Vocabulary
from dsmopt.errors import DsmoptError
from dsmopt.runtime.writing import check_writable, replacing

FORMAT_VERSION = 3  # each version only adds members, so earlier ones are read as they are
_HEADER = "dsmopt_counts"
_OPTIONAL_ARRAYS = (
    "occurrences",
    "feature_frequency",
    "word_frequency",
    "relations",
    "unlisted_by_word",
    "unlisted_by_feature",
)
_SPELLING_ARRAYS = ("frequencies", "lemma_rows", "openings", "families")
_SIGNS_OF_DAMAGE = (
    zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError, LookupError, OSError, RuntimeError, SyntaxError,
    TokenError, TypeError, ValueError,
)  # fmt: skip


def is_counts_file(path: str | os.PathLike) -> bool:
    """Whether the file starts as a counts file does, even if the rest is damaged."""
    with Path(path).open("rb") as file:
        start = file.read(64)
    return start.startswith(b"PK") and _HEADER.encode() in start


def check_destination(path: Path) -> None:
    """Refuse, before any work, a path that cannot be written or that holds something other than counts."""
    check_writable(path, overwrite=True)
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or is_counts_file(path))):
        raise DsmoptError(f"{path} exists and is not a counts file. Choose another name, or delete it first.")
    path.parent.mkdir(parents=True, exist_ok=True)


def save_counts(counts: Counts, path: str | os.PathLike, *, compress: bool = False) -> None:
    """Write a counts file. It appears whole or not at all, and an older one stays until then.

    Parameters
    ----------
    counts : Counts
        What `count` or `load` returned.
    path : str or path
        The file to write, usually ending in .npz.
    compress : bool
        Make the file several times smaller, and much slower to write and read.
    """
    header = {
        "version": FORMAT_VERSION,
        "fingerprint": counts.fingerprint,
        "language": counts.language,
        "corpus_tokens": counts.corpus_tokens,
        "window": counts.window,
        "word_limit": counts.word_limit,
        "spaces": [{"name": space.name, "prefixed": space.prefixed} for space in counts.counted],
        "companions": {kind: spaces[0].prefixed for kind, spaces in counts.companions.items()},
        "spelt": counts.spellings is not None,
    }
    members: dict[str, Any] = {_HEADER: _as_json(header)}  # first, where is_counts_file looks
    members["spellings"] = np.frombuffer(counts.spellings_json, np.uint8)
    for number, space in enumerate(counts.counted):
        members |= _members(f"{number}", _arrays_of(space) | _words_of(space.vocabulary))
        for kind, spaces in counts.companions.items():
            members |= _members(f"{number}/{kind}", _arrays_of(spaces[number]))
    if spellings := counts.spellings:
        arrays = {name: getattr(spellings, name) for name in _SPELLING_ARRAYS}
        members |= _members("spelt", arrays | {"words": _as_json(spellings.words)})
        for kind, space in spellings.spaces.items():
            members |= _members(f"spelt/{kind}", _arrays_of(space))

    method = zipfile.ZIP_LZMA if compress else zipfile.ZIP_STORED
    try:
        with replacing(Path(path).expanduser().resolve()) as partial, zipfile.ZipFile(partial, "x", method) as archive:
            for name, array in members.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)
    except OSError as error:
        raise DsmoptError(f"Cannot write {path}: {error.strerror}.") from None


def load_counts(path: str | os.PathLike) -> Counts:
    """Read a file that `save_counts` or `dsmopt count` wrote, and check every part against its checksum."""
    if not is_counts_file(path):
        raise DsmoptError(f"{path} is not a counts file. Make one with `dsmopt count`.")
    return read_counts(path, path)


def read_counts(file: str | os.PathLike | IO[bytes], path: object) -> Counts:
    """Return the counts in a file or a stream, which messages call `path`."""
    try:
        with zipfile.ZipFile(file) as archive:
            header = json.loads(_read(archive, _HEADER).tobytes())
            if header["version"] not in range(1, FORMAT_VERSION + 1):
                raise DsmoptError(
                    f"{path} has counts format {header['version']}, and this dsmopt reads up to {FORMAT_VERSION}. "
                    "Upgrade dsmopt, or count the corpus again."
                )
            spaces = []
            companions: dict[str, tuple[Space, ...]] = dict.fromkeys(header.get("companions", ()), ())
            for number, about in enumerate(header["spaces"]):
                arrays = _read_arrays(archive, f"{number}")
                lemma = Lemmatiser(header["language"], arrays["forms"].tobytes()) if "forms" in arrays else None
                rows = Vocabulary(json.loads(arrays["words"].tobytes()), lemma)
                spaces.append(_space(arrays, rows, **about))
                for kind, space in _read_companions(archive, f"{number}", header, rows, about["name"]).items():
                    companions[kind] += (space,)
            spelt = _read_spellings(archive, header) if header.get("spelt") else None
            spellings = _read(archive, "spellings").tobytes() if header["version"] > 1 else Counts.spellings_json
        counts = Counts.of_spaces(
            spaces,
            corpus_tokens=header["corpus_tokens"],
            language=header["language"],
            window=tuple(header["window"]) if header["window"] else None,
            word_limit=header["word_limit"],
            companions=companions,
            spellings=spelt,
        )
        counts.fingerprint, counts.spellings_json = header["fingerprint"], spellings
    except DsmoptError:
        raise
    except _SIGNS_OF_DAMAGE as error:
        raise DsmoptError(f"The counts file {path} is damaged ({error}). Count the corpus again.") from None
    return counts


def _as_json(value: Any) -> np.ndarray:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def _words_of(vocabulary: Vocabulary) -> dict[str, np.ndarray | None]:
    lemma = vocabulary.lemma
    forms = np.frombuffer(lemma.forms_json, np.uint8) if isinstance(lemma, Lemmatiser) else None
    return {"words": _as_json(list(vocabulary.words)), "forms": forms}


def _arrays_of(space: Space | WindowSpace) -> dict[str, np.ndarray | None]:
    arrays = {name: getattr(space, name, None) for name in _OPTIONAL_ARRAYS}
    arrays["features"] = _as_json(list(space.features))
    if isinstance(space, WindowSpace):
        return arrays | vars(space.distances)
    return arrays | {"indptr": space.matrix.indptr, "indices": space.matrix.indices, "counts": space.matrix.data}


def _members(folder: str, arrays: dict[str, np.ndarray | None]) -> dict[str, np.ndarray]:
    # The archive's own list of members has no checksum, so a lost part could pass for an optional one.
    present = {name: array for name, array in arrays.items() if array is not None}
    return {f"{folder}/{name}": array for name, array in {"parts": _as_json(list(present)), **present}.items()}


def _read(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(f"{name}.npy") as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
        member.read()  # the checksum is compared at a member's end
    return array


def _read_arrays(archive: zipfile.ZipFile, folder: str) -> dict[str, np.ndarray]:
    return {
        name: _read(archive, f"{folder}/{name}") for name in json.loads(_read(archive, f"{folder}/parts").tobytes())
    }


def _read_companions(
    archive: zipfile.ZipFile, folder: str, header: dict[str, Any], rows: Vocabulary, name: str = ""
) -> dict[str, Space]:
    return {
        kind: cast(Space, _space(_read_arrays(archive, f"{folder}/{kind}"), rows, name, prefixed))
        for kind, prefixed in header.get("companions", {}).items()
    }


def _read_spellings(archive: zipfile.ZipFile, header: dict[str, Any]) -> SpellingCounts:
    arrays = _read_arrays(archive, "spelt")
    words = json.loads(arrays["words"].tobytes())
    spaces = _read_companions(archive, "spelt", header, Vocabulary(words))
    return SpellingCounts(words, spaces=spaces, **{name: arrays[name] for name in _SPELLING_ARRAYS})


def _space(arrays: dict[str, np.ndarray], rows: Vocabulary, name: str, prefixed: bool) -> Space | WindowSpace:
    are_words = "words" in arrays and np.array_equal(arrays["words"], arrays["features"])
    features = rows.words if are_words else json.loads(arrays["features"].tobytes())
    cells = arrays["capped"][0] if "capped" in arrays else arrays["counts"]
    matrix = sp.csr_array((cells, arrays["indices"], arrays["indptr"]), shape=(len(rows.words), len(features)))
    matrix.check_format()  # the kernels do not check their indices
    optional: dict[str, Any] = {each: arrays[each] for each in _OPTIONAL_ARRAYS if each in arrays}
    if "capped" not in arrays:
        return Space(matrix, rows, features, name=name, prefixed=prefixed, **optional)
    distances = Distances(*(arrays[field.name] for field in fields(Distances)))
    return WindowSpace(distances, rows, features, name=name, prefixed=prefixed, **optional)
