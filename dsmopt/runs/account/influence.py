"""What mattered in a search, as far as its trials can tell."""

import pandas as pd

from dsmopt.model.parameters import PARAMETERS
from dsmopt.model.words.description import joined

_ENOUGH_SETTINGS = 10  # to judge a parameter by, as is half of its settings


def titled(name: str) -> str:
    """Give a parameter in words, with its code."""
    return f"{PARAMETERS[name].title} ({name})" if name in PARAMETERS else name


def of_a_grid(shares: dict[tuple[str, ...], float]) -> str:
    """Name the parameter or pair that explains most of the variance in a full grid."""
    if not shares:
        return "Nothing can be told, as phase two has no full grid whose scores vary."
    names, share = max(shares.items(), key=lambda term: term[1])
    what = f"{'choice' if len(names) == 1 else 'combination'} of {joined(list(map(titled, names)))}"
    return f"In phase two, the {what} made the most difference: {share:.0%} of the variance in score."


def of_single_changes(ranges: pd.DataFrame) -> list[str]:
    """Name the parameter whose middle setting lies furthest below its best, and say what these trials cannot tell."""
    is_thin = (ranges["settings"] < _ENOUGH_SETTINGS) & (ranges["settings"] < ranges["offered"] / 2)
    costs = (ranges["best"] - ranges["median"]).set_axis(ranges["parameter"])[~is_thin.to_numpy()]
    sentences = []
    if len(costs) and costs.max() > 0:
        sentences.append(
            f"Of the parameters that can be judged, {titled(costs.idxmax())} mattered most: "
            f"its middle setting scored {costs.max():.3f} below its best."
        )
    if thin := [f"{row.parameter} ({row.settings} of {row.offered:,})" for row in ranges[is_thin].itertuples()]:
        sentences.append(f"Too few settings were tried alone to judge {joined(thin)}.")
    return [*sentences, "How parameters interact cannot be told, as this search has no full grid."]
