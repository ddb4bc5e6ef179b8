"""A run's stored blocks as one data frame."""

import json
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from dsmopt.model.parameters import Choices
from dsmopt.runtime import array_cache
from dsmopt.runtime.caches import cache_folder
from dsmopt.scoring.names import LETTERS
from dsmopt.store import grids
from dsmopt.store.grids import Block
from dsmopt.study.study import PHASES

ReadBlock = tuple[Block, np.ndarray, pd.DataFrame]


def trial_frame(blocks: Sequence[ReadBlock], prefix: str, space: Choices) -> pd.DataFrame:
    """A row per trial in order of evaluation, from what `Store.read` gives for studies named `<prefix><phase>/…`."""
    lengths = [len(cells) for _, cells, _ in blocks]
    paths = [block.name.removeprefix(prefix).split("/") for block, _, _ in blocks]
    places = [grids.positions(block.choices, cells) for block, cells, _ in blocks]
    columns = {
        "phase": pd.Categorical([path[0] for path in paths], PHASES).repeat(lengths),
        "group": pd.Categorical(["/".join(path[1:-1]) for path in paths]).repeat(lengths),
    }
    for name, listed in space.items():
        others = sorted({setting for block, _, _ in blocks for setting in block.choices[name]} - set(listed))
        code = {setting: at for at, setting in enumerate([*listed, *others])}
        codes = [
            np.array([code[setting] for setting in block.choices[name]])[place[name]]
            for (block, _, _), place in zip(blocks, places, strict=True)
        ]
        columns[name] = pd.Categorical.from_codes(np.concatenate([np.zeros(0, int), *codes]), list(code))
    if not blocks:
        times = np.zeros(0, "datetime64[us]")
        nothing = {"score": np.zeros(0), "reason": "", "seconds": np.zeros(0), "started": times, "finished": times}
        return pd.DataFrame(columns).assign(**nothing)
    results = pd.concat([rows for _, _, rows in blocks], ignore_index=True)
    results["seconds"] = (results["finished"] - results["started"]).dt.total_seconds()
    kept = ["score", *(metric for metric in LETTERS if metric in results), "reason", "seconds", "started", "finished"]
    trials = pd.DataFrame(columns).join(results[kept])
    trials = trials.iloc[np.argsort(results["finished"].to_numpy(), kind="stable")].reset_index(drop=True)
    return trials.assign(seconds=trials["seconds"].cumsum())


def cached(key: str, read: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    """Return a frame of trials from the cache, which is ten times as fast as Optuna's tables, or else read it."""
    path = cache_folder("trials") / f"{key}.npz"
    if found := array_cache.load(path, "texts", "table"):
        texts, table = json.loads(found[0].item()), pd.DataFrame(found[1])
        columns = {name: pd.Categorical.from_codes(table[name], listed) for name, listed in texts.items()}
        return table.assign(**columns).astype({"reason": str})
    trials = read()
    coded = {name: cells.cat for name, cells in trials.astype({"reason": "category"}).select_dtypes("category").items()}
    table = trials.assign(**{name: each.codes for name, each in coded.items()}).to_records(index=False)
    texts = {name: each.categories.tolist() for name, each in coded.items()}
    array_cache.save(path, texts=json.dumps(texts), table=table)
    return trials
