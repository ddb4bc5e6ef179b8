"""The stages on a whole dense matrix, one configuration at a time: an independent check of the engine.

Only the schemes' formulas are the engine's own; the expected values test those. Their statistics are found here.
"""

import numpy as np
from scipy.stats import rankdata

from dsmopt.model.formulas.program import Program
from dsmopt.model.formulas.weighting import SCHEMES
from tests.engine.dense_measures import T, keep_top, places


class UndefinedError(Exception):
    """The result hangs on the last digit: nearly tied weights are ordered, or singular values are equal."""


def refuse_near_ties(matrix):
    ordered = np.sort(matrix, axis=1)
    gaps = np.diff(ordered, axis=1)
    if ((gaps > 0) & (gaps < 1e-12 * abs(ordered[:, 1:]))).any():
        raise UndefinedError


def transformed(matrix, function, dense=False):
    if function == "Rank":
        refuse_near_ties(matrix)
        return np.array([rankdata(-row) if dense else places(row) for row in matrix])
    if function == "P1D2":
        return np.where(dense | (matrix != 0), (matrix + 1) / 2, 0)
    if function == "Pow":
        return np.sign(matrix) * abs(matrix) ** 1.5
    return T[function](matrix)


def at(place, config, matrix, dense=False):
    return transformed(matrix, config.FeatTransf.split()[-1], dense) if config.FeatTransf.startswith(place) else matrix


def normalised(matrix, norm):
    if norm == "NN":
        return matrix
    lengths = np.linalg.norm(matrix, 1 if norm == "L1" else 2, axis=1, keepdims=True)
    return matrix / np.where(lengths > 0, lengths, 1)


def limited(matrix, setting, counted):
    if setting == "NoLimit":
        return matrix
    kind, least = setting.split()
    return np.where(counted & (matrix < float(least)), float(least) if kind == "Limit" else 0, matrix)


def smoothed(values, raw, kept, setting):
    place, method, *stated = setting.split()
    n1, n2, n3, n4 = ((raw == k).sum() for k in (1, 2, 3, 4))
    d = [float(each) for each in stated] or [0.75] * 3
    if n1 and n2 and n3 and not stated:
        y = n1 / (n1 + 2 * n2)
        d = [y, max(0, 2 - 3 * y * n3 / n2), max(0, 3 - 4 * y * n4 / n3)]
    d = d[:1] * 3 if method == "KNS" else d

    def tally(axis):
        return sum(each * ((raw > 0) & (np.clip(raw // 1, 1, 3) == k)).sum(axis) for k, each in enumerate(d, 1))

    spread = tally(0) if method == "MDKNSPOMD" else (raw > 0).sum(0)
    gained = np.outer(d[0] * (raw > 0).sum(1) if method == "KNS" else tally(1), spread / spread.sum())
    if place == "Weight":
        return (values - d[0] + gained) * kept
    return (np.maximum(values - np.select([values < 2, values < 3], d[:2], d[2]), 0) + gained) * kept


def weighed(name, a, before, raw, removed, kept, blocks, moves_totals):
    same = (blocks[:, None] == blocks[None, :]).astype(float)  # multiplying by this sums within each block
    c, n, words = (before + removed).sum(0), (raw > 0).sum(0).astype(float), float(raw.any(1).sum())
    peak = (before.max(0) * same).max(1)
    column = c + (a - before).sum(0) * moves_totals
    statistics = {
        "a": a,
        "R": (before + removed) @ same,
        "C": column,
        "N": c @ same,
        "n": n,
        "Na": (kept * np.sqrt(column) * np.sqrt(np.sqrt(column))) @ same,
        "F": (kept & (n > 0)) @ same,
        "W": words,
        "T": (before + removed).sum(1, keepdims=True),
        "G": c.sum(),
        "Z": n[kept].sum(),
        "L": a.sum(1, keepdims=True),
        "Lavg": before.sum() / words,
        "H": -np.where(before > 0, before / c * np.log2(before / c), 0).sum(0),
        "M": peak,
        "K": np.sqrt(((raw @ same > 0) * (0.5 + 0.5 * before / peak) ** 2).sum(0)),
    }
    program = Program([SCHEMES[name].identity], lambda node: not node.args)
    inputs = [np.broadcast_to(statistics[node.op], a.shape).astype(float).ravel() for node in program.inputs]
    weights = next(program.run(inputs))[1].reshape(a.shape)
    return np.where(np.isfinite(weights) & (a != 0), weights, 0)


def reduced(matrix, setting, totals, words, basis):
    kind, *numbers = setting.split()
    if kind in ("TopNFeat", "IslamInkpen"):
        refuse_near_ties(matrix)
    if kind == "TopNFeat":
        return np.array([keep_top(row, int(numbers[0])) for row in matrix])
    if kind == "IslamInkpen":
        sizes = np.where(totals > 0, np.log10(totals) ** 2 * np.log2(words) / float(numbers[0]) + 0.5, 0)
        return np.array([keep_top(row, size) for row, size in zip(matrix, sizes, strict=True)])
    if kind == "NoDimRed":
        return matrix
    options = dict(zip([kind, *numbers[1::2]], map(float, numbers[::2]), strict=True))
    size, skip, unit = int(options["SVD"]), int(options.get("Skip", 0)), normalised(matrix, "L2")
    _, singular, right = np.linalg.svd(unit[basis], full_matrices=False)
    out, used = np.zeros((len(matrix), size)), singular[: skip + size + 1]
    used = used[used > 1e-12]
    if (-np.diff([*used, 0] if len(used) <= skip + size else used) < 1e-4).any():
        raise UndefinedError
    for k, (value, direction) in enumerate(list(zip(used, right, strict=False))[skip : skip + size]):
        coordinates = unit @ direction * np.sign(direction[(abs(direction) > abs(direction).max() - 1e-10).argmax()])
        out[:, k] = coordinates * (abs(coordinates) > 1e-11) * value ** (options.get("Exp", 1) - 1)
    return out


def count_vectors(raw, config, is_stop_word, blocks, basis):
    """Every word's vector, and its total after the Freq transform."""
    with np.errstate(all="ignore"):
        kept = ~(is_stop_word & (config.StopW == "true"))
        if config.MinFFreq != "NoLimit":
            kept &= raw.sum(0) > float(config.MinFFreq)
        cells = kept & (raw > (0 if config.MinWFFreq == "NoLimit" else float(config.MinWFFreq)))
        before, removed = at("Freq", config, raw * cells), raw * ~cells
        a = smoothed(before, raw, kept, config.Smooth) if config.Smooth.startswith("Freq") else before
        scheme = "Lin-1.3" if config.VecSim == "Lin" else config.Weight
        matrix = weighed(scheme, a, before, raw, removed, kept, blocks, config.Smooth.startswith("Freq MKNS"))
        matrix = at("Weight BefNorm", config, limited(matrix, config.MinWFWeight, a != 0))
        if config.Smooth.startswith("Weight"):
            matrix = smoothed(matrix, raw, kept, config.Smooth)
        totals = (before + removed).sum(1)
        matrix = reduced(matrix[:, kept], config.DimRed, totals, raw.any(1).sum(), basis)
        return at("Weight AftNorm", config, normalised(matrix, config.VecNorm), config.DimRed.startswith("SVD")), totals


def word_vectors(matrix, config):
    matrix = at("Weight BefNorm", config, limited(matrix, config.MinWFWeight, True), dense=True)
    if config.DimRed != "NoDimRed":
        centred = matrix - matrix.mean(0)
        top = np.linalg.svd(centred)[2][: int([*config.DimRed.split(), 0][1])]
        matrix = (centred - centred @ top.T @ top) * matrix.any(1, keepdims=True)
    return at("Weight AftNorm", config, normalised(matrix, config.VecNorm), dense=True)
