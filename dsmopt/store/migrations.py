"""Bringing the records of earlier formats up to the present one. Nothing else knows what earlier releases did."""

import itertools
import json
import math
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from dsmopt.data.sources.loading import load
from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config, resolve
from dsmopt.runtime.caches import cache_folder
from dsmopt.store.kept_files import keep_counts
from dsmopt.store.record import FORMAT, Record
from dsmopt.store.store import Store
from dsmopt.study import identity
from dsmopt.study.sources import StudySource
from dsmopt.study.study import Study


def read_records(texts: Iterable[str], store: object) -> list[Record]:
    """Records of any format so far, as records of the present format."""
    records = [json.loads(text) for text in texts]
    if (found := max((record["format"] for record in records), default=0)) > FORMAT:
        raise DsmoptError(f"The store {store} holds a run in format {found}; this dsmopt reads {FORMAT}. Upgrade it.")
    by_spelling = {record["name"] for record in records if _split_by_spelling(record)}  # later searches kept its parts
    for record in records:
        if record["format"] == 1:
            _to_format_2(record)
        if record["format"] == 2:
            _to_format_3(record, "spelling" if record["name"] in by_spelling else "rows")
    return list(map(Record.model_validate, records))


def _split_by_spelling(record: dict[str, Any]) -> bool:
    """Whether the run began before 0.3.0. Those all have the thesis's rule for unknown words."""
    return record["version"].startswith(("0.1.", "0.2.")) and record["identity"]["unknown"] == "zero"


def _to_format_2(record: dict[str, Any]) -> None:
    """Its stamp missed some of the source's files, so the source is read once more."""
    record |= {"format": 2, "source_stamp": None, "identity": record["identity"] | {"dense": False}}


def _to_format_3(record: dict[str, Any], split_by: str) -> None:
    defaults = {"unknown": record["identity"]["unknown"], "split_by": split_by, "mixture": False}
    record |= {"format": 3, "defaults": defaults, "recommended": None, "counts_files": None}


def recommended_before_format_3(source: StudySource) -> Config:
    """`Recommended` as runs had it before their records kept it. It depends on the source."""
    if source.kind != "counts":
        return resolve("Cos", source.kind)
    counts: Any = source.data
    tokens = counts.corpus_tokens or sum(space.matrix.sum() for space in counts.spaces) / 10
    rank = min((10, 25, 50, 100, 200, 300, 400, 500, 600), key=lambda rank: abs(rank - 0.2 * math.sqrt(tokens)))
    windows = ("Topics", "10 Linear", "5 Linear", "3 Linear", "2 Linear", "AsCounted")
    return Config(
        Weight="Pmi",
        FeatTransf="Weight BefNorm Pow",
        DimRed=f"SVD {rank} Exp 0.25 Skip 1",
        VecNorm="L2",
        MinWFWeight="Zero 0",
        Window=next(window for window in windows if not counts.why_not("Window", window)),
        Positions="0" if counts.why_not("Positions", "0.7") else "0.7",
        Basis="30000",
        ContextVec="0.4",
        Isolation="0.4" if rank >= 100 else "0",
    )


def counts_before_format_3(store: Store, study: Study, record: Record) -> dict[str, str]:
    """Find in the cache the counts of a run's corpora, which this release may count differently, and keep them."""
    corpora = [source for source in study.sources if source.table.corpus]
    if not corpora:
        return {}
    cached: dict[str, Path] = {}
    for path in sorted(cache_folder("counts").glob("*.npz"), key=lambda path: -path.stat().st_atime):
        if path.with_suffix(".json").exists():  # this release counted it
            continue
        with suppress(DsmoptError):
            cached[load(path, language=study.file.language).fingerprint] = path
        # The record has one digest for all sources.
        for chosen in itertools.product(cached, repeat=len(corpora)):
            of_corpora = {source.name: fingerprint for source, fingerprint in zip(corpora, chosen, strict=True)}
            if identity.fingerprint(study, of_corpora) == record.identity[identity.SOURCE]:
                return {
                    name or "": keep_counts(store, study.name, cached[each], each) for name, each in of_corpora.items()
                }
    return {}
