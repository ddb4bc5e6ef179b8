"""The tables of a corpus's windows: planning their bands, and putting those together."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from dsmopt.data.corpora.corpus import Corpus
from dsmopt.data.corpora.lexicon import NONE, Labels
from dsmopt.data.corpora.options import CountOptions
from dsmopt.data.corpora.summing import SummedRows, Summing, allowance_scale, expected_cells, joined
from dsmopt.data.corpora.windows import Band, WindowJob, bands, stacked
from dsmopt.data.counts.checking import with_narrow_indices, without_empty_columns
from dsmopt.data.counts.distances import Distances, distance_weights
from dsmopt.data.counts.spaces import Space, WindowSpace
from dsmopt.data.words.vocabulary import Vocabulary
from dsmopt.errors import DsmoptError
from dsmopt.runtime.spilling import IN_MEMORY_BYTES, spilled

CountBands = Callable[[WindowJob, Sequence[Band]], Iterator[Distances | SummedRows]]


class WindowCounter:
    """Counts the neighbours of the same rows in one window after another. `max_cells` bounds each table."""

    def __init__(
        self, corpus: Corpus, rows: dict[str, Labels], count_bands: CountBands, workers: int, max_cells: int | None
    ) -> None:
        self._corpus, self._rows, self._count_bands, self._workers = corpus, dict(rows), count_bands, workers
        self._max_cells = max_cells or np.inf
        self._filled: dict[str, np.ndarray] = {}  # for each space, the rows that have a cell

    def main_spaces(
        self, frequencies: np.ndarray, contexts: Labels, options: CountOptions
    ) -> list[Space | WindowSpace]:
        """They keep their distances, unless they must be thinned. Words and features with no cell are left out."""
        if not self._rows or not contexts.words:
            return []
        positional, window = options.contexts == "positional", options.max_window or options.window
        plan = _Plan(self._rows, frequencies, contexts, window, positional)
        weights = None
        if plan.allowance_scale(self._max_cells) < np.inf:
            plan = _Plan(self._rows, frequencies, contexts, options.window, positional)
            weights = distance_weights(options.window, options.weights)
        spaces: list[Space | WindowSpace] = []
        for name, table in self._count(plan, weights, self._max_cells).items():
            starts = table.indptr if isinstance(table, Distances) else table.matrix.indptr
            self._filled[name] = filled = np.flatnonzero(np.diff(starts))
            labels = self._rows[name]
            has_row = np.append(np.diff(starts) > 0, False)[labels.of_type]  # a wider window may still give it cells
            self._rows[name] = replace(labels, of_type=np.where(has_row, labels.of_type, np.int32(NONE)))
            vocabulary = Vocabulary([labels.words[row] for row in filled.tolist()], labels.lemma)
            build = self._window_space if isinstance(table, Distances) else self._summed_space
            spaces.append(build(name, vocabulary, table, plan))
        return spaces

    def companions(
        self,
        spaces: Sequence[Space | WindowSpace],
        frequencies: np.ndarray,
        contexts: Labels,
        window: int,
        positional: bool,
    ) -> tuple[Space, ...]:
        """For each of the main spaces, another with the same rows."""
        plan = _Plan(self._rows, frequencies, contexts, window, positional)
        tables = self._count(plan, plan.companion_weights, self._max_cells)
        return tuple(self._summed_space(space.name, space.vocabulary, tables[space.name], plan) for space in spaces)

    def beside(
        self,
        companion: Space,
        rows: Sequence[Labels],
        frequencies: np.ndarray,
        contexts: Labels,
        window: int,
        positional: bool,
    ) -> Space:
        """Return the counts of other rows, one list after another, in the columns that a companion has."""
        named = {str(at): labels for at, labels in enumerate(rows) if labels.words}
        plan = _Plan(named, frequencies, contexts, window, positional)
        # Where the lemmas' cells were expected to fit, so do the few more of their spellings.
        most_cells = np.inf if companion.unlisted_by_word is None else self._max_cells
        parts = self._parts(plan, plan.companion_weights, most_cells)
        table = joined((part for _, part in parts), plan.room(named, most_cells))
        if len(companion.features) < len(plan.shares):
            kept = set(companion.features)
            is_kept = np.array([name in kept for name in plan.features(np.ones(len(plan.shares), bool))[0]])
            table = table.in_columns(is_kept)
        return Space(
            with_narrow_indices(table.matrix),
            Vocabulary([word for labels in rows for word in labels.words]),
            companion.features,
            occurrences=table.occurrences,
            feature_frequency=companion.feature_frequency,
            word_frequency=np.concatenate([labels.frequency for labels in rows]),
            prefixed=positional,
            unlisted_by_word=table.unlisted_by_word if table.unlisted_by_word.any() else None,
        )

    def rows_of(self, space: str, ranks: np.ndarray) -> np.ndarray:
        """Return the rows that the words of these ranks have in a main space; NONE for a word with no cell."""
        rows = np.full(len(self._rows[space].words), NONE, np.int32)
        rows[self._filled[space]] = np.arange(len(self._filled[space]))
        return rows[ranks]

    def _count(self, plan: "_Plan", weights: np.ndarray | None, most_cells: float) -> dict[str, Any]:
        """Each space's `Distances`, or with distance `weights` its `SummedRows`."""
        tables: dict[str, Any] = {}
        for name, group in groupby(self._parts(plan, weights, most_cells), key=itemgetter(0)):
            parts = (part for _, part in group)
            tables[name] = stacked(list(parts)) if weights is None else joined(parts, plan.room([name], most_cells))
        return tables

    def _parts(self, plan: "_Plan", weights: np.ndarray | None, most_cells: float) -> Iterator[tuple[str, Any]]:
        """Yield the counts of each band in order, with the name of its space."""
        summing = None if weights is None else Summing(weights, plan.shares, plan.allowance_scale(most_cells))
        rows_of_type = {name: labels.of_type for name, labels in plan.rows.items()}
        job = WindowJob(self._corpus.tokens, rows_of_type, plan.contexts.of_type, plan.window, plan.positional, summing)
        work = [band for name in plan.rows for band in bands(name, plan.tokens[name], plan.cells[name], self._workers)]
        held = 0
        for band, part in zip(work, self._count_bands(job, work), strict=True):
            if (
                isinstance(part, Distances)
                and (held := held + part.indices.nbytes + part.capped.nbytes) > IN_MEMORY_BYTES
            ):
                part = replace(part, indices=spilled(part.indices), capped=spilled(part.capped))
            yield band.space, part

    def _window_space(self, name: str, vocabulary: Vocabulary, distances: Distances, plan: "_Plan") -> WindowSpace:
        if len(distances.indices) > np.iinfo(np.int32).max:
            raise DsmoptError("The counts have over 2 billion cells, which is the limit. Set max_cells.")
        indices, seen = without_empty_columns(distances.indices, len(plan.shares))
        starts = np.append(distances.indptr[self._filled[name]], len(indices)).astype(np.int32)
        distances = replace(distances, indices=indices, indptr=starts)
        word_frequency = self._rows[name].frequency[self._filled[name]]
        return WindowSpace(distances, vocabulary, *plan.features(seen), word_frequency, name, plan.positional)

    def _summed_space(self, name: str, vocabulary: Vocabulary, table: SummedRows, plan: "_Plan") -> Space:
        matrix, occurrences, seen, filled = table.matrix, table.occurrences, table.is_seen, self._filled[name]
        indices = matrix.indices if seen.all() else (np.cumsum(seen, dtype=np.int32) - 1)[matrix.indices]
        starts = np.append(matrix.indptr[filled], matrix.indptr[-1])
        matrix = type(matrix)((matrix.data, indices, starts), shape=(len(filled), int(seen.sum())))
        features, feature_frequency = plan.features(seen)
        is_thinned = table.unlisted_by_word.any()
        return Space(
            with_narrow_indices(matrix),
            vocabulary,
            features,
            name,
            occurrences=occurrences,
            feature_frequency=feature_frequency,
            word_frequency=self._rows[name].frequency[filled],
            prefixed=plan.positional,
            unlisted_by_word=table.unlisted_by_word[filled] if is_thinned else None,
            unlisted_by_feature=table.unlisted_by_feature[seen] if is_thinned else None,
        )


class _Plan:
    """What one window over these contexts is expected to hold."""

    def __init__(
        self, rows: dict[str, Labels], frequencies: np.ndarray, contexts: Labels, window: int, positional: bool
    ) -> None:
        self.rows, self.contexts, self.window, self.positional = rows, contexts, window, positional
        self.companion_weights = distance_weights(window, "uniform" if positional else "linear")
        self._prefixes = [f"{offset:+d}/" for offset in range(-window, window + 1) if offset] if positional else [""]
        per_context = np.maximum(contexts.totals(frequencies), 1)
        self.shares = np.repeat(per_context / per_context.sum() / len(self._prefixes), len(self._prefixes))
        neighbours = 2 * window * per_context.sum() / max(frequencies.sum(), 1)  # of each token
        self.tokens = {name: labels.totals(frequencies) for name, labels in rows.items()}
        self.cells = {name: expected_cells(neighbours * own, self.shares) for name, own in self.tokens.items()}

    def allowance_scale(self, most_cells: float) -> float:
        return allowance_scale(
            np.concatenate([*self.tokens.values()]), np.concatenate([*self.cells.values()]), most_cells
        )

    def room(self, spaces: Iterable[str], most_cells: float) -> int:
        """Return how many cells these spaces are unlikely to exceed."""
        return int(min(sum(self.cells[name].sum() for name in spaces), most_cells))

    def features(self, seen: np.ndarray) -> tuple[list[str], np.ndarray]:
        """The names of these columns, and their context words' frequencies."""
        words, offsets = np.divmod(np.flatnonzero(seen), len(self._prefixes))
        pairs = zip(offsets.tolist(), words.tolist(), strict=True)
        names = [self._prefixes[offset] + self.contexts.words[word] for offset, word in pairs]
        return names, self.contexts.frequency[words]
