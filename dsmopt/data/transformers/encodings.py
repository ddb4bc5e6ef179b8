"""Words that were encoded before, kept in the user's cache in batches, each with an array for every variant."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dsmopt.data.transformers.encoder import Encoder, Tokens
from dsmopt.runtime import array_cache
from dsmopt.runtime.caches import cache_folder

_DISK_BYTES = 4 << 30
_BATCH_BYTES = 64 << 20


class Encodings:
    """`key` changes with anything that the encoder's output depends on."""

    def __init__(self, encoder: Encoder, key: str) -> None:
        self._encoder, self._key, self._folder = encoder, key, cache_folder("transformers")
        self._places: dict[Tokens, tuple[Path, int]] = {}
        self._unsaved: dict[Path, dict[str, np.ndarray]] = {}  # where the cache cannot be written
        for path in sorted(self._folder.glob(f"{key}-*.npz")):
            if stored := array_cache.load(path, "tokens"):
                self._note(path, list(map(tuple, json.loads(stored[0].tobytes()))))

    def of(self, words: Sequence[Tokens], variant: str) -> np.ndarray:
        """A row for each word. Those that are not in the cache are encoded, and put there."""
        vectors = np.empty((len(words), self._encoder.dimension), np.float32)
        by_file: dict[Path | None, list[int]] = defaultdict(list)
        for row, word in enumerate(words):
            by_file[self._places[word][0] if word in self._places else None].append(row)
        missing = []
        for path, rows in by_file.items():
            if path and (batch := self._read(path, variant)) is not None:
                vectors[rows] = batch[[self._places[words[row]][1] for row in rows]]
            else:
                missing += rows
        step = max(1, _BATCH_BYTES // (vectors.itemsize * self._encoder.dimension * len(self._encoder.variants)))
        for start in range(0, len(missing), step):
            rows = missing[start : start + step]
            vectors[rows] = self._encode([words[row] for row in rows])[variant]
        return vectors

    def _read(self, path: Path, variant: str) -> np.ndarray | None:
        if path in self._unsaved:
            return self._unsaved[path][variant]
        stored = array_cache.load(path, variant)
        return stored[0] if stored else None

    def _encode(self, words: list[Tokens]) -> dict[str, np.ndarray]:
        batch, listing = self._encoder.encode(words), json.dumps(words).encode()
        path = self._folder / f"{self._key}-{hashlib.sha256(listing).hexdigest()[:16]}.npz"
        array_cache.save(path, _DISK_BYTES, tokens=np.frombuffer(listing, np.uint8), **batch)
        if not path.is_file():
            self._unsaved[path] = batch
        self._note(path, words)
        return batch

    def _note(self, path: Path, words: list[Tokens]) -> None:
        self._places.update((word, (path, row)) for row, word in enumerate(words))
