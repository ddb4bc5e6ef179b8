"""A map of words and their neighbours, with a panel for each model."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from itertools import combinations, cycle
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy.linalg import orthogonal_procrustes
from scipy.spatial.distance import squareform
from scipy.stats import rankdata
from sklearn.manifold import smacof
from sklearn.preprocessing import minmax_scale

from dsmopt.engine.model import Model
from dsmopt.errors import DsmoptError
from dsmopt.runtime.writing import replacing

_MOST_WORDS = 200
_MAKER = "dsmopt neighbours"
_METADATA = {".png": {"Software": _MAKER}, ".svg": {"Creator": _MAKER, "Date": None}, ".pdf": {"Creator": _MAKER}}
_COLOURS = ["#0b62a4", "#b84a00", "#007a58", "#a3477d", "#6b5d00", "#444444"]
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "dsmopt", "text.parse_math": False, "text.usetex": False}
_PANELS_IN_A_ROW = 3
_GAP_INCHES = 0.09
_TITLE_LETTERS_PER_INCH = 10
_ROUNDS = 300

Lists = Mapping[str, Sequence[str]]  # each word's neighbours
Places = dict[str, np.ndarray]


def check_map(path: Path, words: int) -> None:
    """Refuse, before any work, a map that could not be read, or that would replace another file."""
    if path.suffix.lower() not in _METADATA:
        raise DsmoptError(f"{path} must end in {', '.join(_METADATA)}.")
    if words > _MOST_WORDS:
        raise DsmoptError(f"A map has room for {_MOST_WORDS} words, not {words:,}. Ask for fewer words or neighbours.")
    if path.exists() and not (path.is_file() and _MAKER.encode() in path.read_bytes()):
        raise DsmoptError(f"{path} exists and is not such a map, so it was left alone. Choose another name.")


def draw_map(path: Path, models: Mapping[str, Model], lists: Mapping[str, Lists], shared: Sequence[str]) -> None:
    """`lists` has each model's neighbours, and `shared` those that all models have."""
    most_words = max(sum(len(found) + 1 for found in each.values()) for each in lists.values())
    side = max(4.0, 1.0 * math.sqrt(most_words))
    columns = min(len(models), _PANELS_IN_A_ROW)
    rows = math.ceil(len(models) / columns)
    caption = "Similar words lie close together. Directions mean nothing."
    if len(models) > 1:
        caption += " Shaded words are neighbours in every panel."
    with mpl.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(side * columns, side * rows + 0.6), layout="constrained")
        FigureCanvasAgg(figure)
        figure.supxlabel(caption, fontsize=8, color="#555555")
        panels = [figure.add_subplot(rows, columns, at, xticks=[], yticks=[]) for at in range(1, len(models) + 1)]
        for axes, name in zip(panels, models, strict=True):
            axes.set_title(textwrap.fill(name, int(_TITLE_LETTERS_PER_INCH * side)), fontsize=11, loc="left")
            axes.spines[:].set_color("#cccccc")
        figure.draw_without_rendering()
        figure.set_layout_engine("none")  # the labels are placed for the panels' present size
        earlier: Places = {}
        for axes, (name, model) in zip(panels, models.items(), strict=True):
            earlier = _draw_panel(axes, model, lists[name], shared if len(models) > 1 else (), earlier) or earlier
        with replacing(path) as partial:
            suffix = path.suffix.lower()
            figure.savefig(partial, format=suffix[1:], dpi=150, metadata=_METADATA[suffix])


def _draw_panel(axes: Axes, model: Model, lists: Lists, shared: Sequence[str], earlier: Places) -> Places:
    colour_of_asked = {word: colour for word, colour in zip(lists, cycle(_COLOURS)) if lists[word]}
    colours = dict(colour_of_asked)
    for asked, colour in colour_of_asked.items():
        colours |= {word: colour for word in lists[asked] if word not in colours}
    if not colours:
        axes.text(0.5, 0.5, "The source has none of the words.", ha="center", color="#555555")
        return {}
    shaded = {word.lower() for word in shared}
    labels = {}
    for word, colour in colours.items():
        size, weight = (12, "bold") if word in lists else (9, "normal")
        box = {"boxstyle": "round,pad=0.15", "facecolor": "#ffeeb0" if word.lower() in shaded else "white", "lw": 0}
        labels[word] = axes.text(0, 0, word, ha="center", va="center", color=colour, size=size, weight=weight, bbox=box)

    dpi = axes.figure.dpi
    room = np.array(axes.get_window_extent().size) / dpi
    sizes = np.array([label.get_window_extent().size for label in labels.values()]) / dpi + _GAP_INCHES
    place_of = dict(zip(labels, pushed_apart(_places(model, list(labels), earlier), sizes, room), strict=True))
    axes.set(xlim=(0, room[0]), ylim=(0, room[1]))
    for word, label in labels.items():
        label.set_position(place_of[word])
    for asked, colour in colour_of_asked.items():
        for word in lists[asked]:
            axes.plot(*np.transpose([place_of[asked], place_of[word]]), color=colour, alpha=0.2, linewidth=0.7)
    return place_of


def _places(model: Model, words: list[str], earlier: Places) -> np.ndarray:
    """Return points in the unit square, turned to match the panel before."""
    points = scaled_points(model.estimate(combinations(words, 2)).similarities)
    if len(common := [at for at, word in enumerate(words) if word in earlier]) > 1:
        own, other = points[common], np.array([earlier[words[at]] for at in common])
        points = points @ orthogonal_procrustes(own - own.mean(axis=0), other - other.mean(axis=0))[0]
    return minmax_scale(points)


def scaled_points(similarities: np.ndarray) -> np.ndarray:
    """Return points in a plane whose distances follow the ranks of the similarities of all pairs, on any scale."""
    ranks = rankdata(-np.nan_to_num(similarities, nan=-np.inf))
    distances = squareform(np.sqrt(ranks))  # the root gives close words room
    return smacof(distances, n_init=4, random_state=0)[0]


def pushed_apart(places: np.ndarray, sizes: np.ndarray, room: np.ndarray) -> np.ndarray:
    """Centres for boxes of these sizes within `room`, near their `places` in the unit square but not overlapping."""
    lowest, highest = sizes / 2, room - sizes / 2
    centres = lowest + places * (highest - lowest)
    by_order = np.subtract.outer(np.arange(len(places)), np.arange(len(places)))[..., None]  # parts equal places
    for _ in range(_ROUNDS):
        offsets = centres[:, None] - centres + 1e-9 * by_order
        depths = (sizes[:, None] + sizes) / 2 - abs(offsets)
        is_overlapping = (depths > 1e-3).all(axis=2, keepdims=True) & (by_order != 0)
        if not is_overlapping.any():
            break
        is_shorter_way_out = depths == depths.min(axis=2, keepdims=True)
        moves = np.sign(offsets) * depths * is_overlapping * is_shorter_way_out / 2
        centres = np.clip(centres + moves.sum(axis=1), lowest, highest)
    return centres
