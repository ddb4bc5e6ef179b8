"""Repeats the thesis's experiments on your data, and prints the tables of docs/thesis.md beside its figures.

python studies/reproduce.py

It runs or resumes the four studies in this folder, so first put their sources in place, as each file says.
"""

import argparse
import itertools
from pathlib import Path

import numpy as np
import pandas as pd
from rich.console import Console
from rich.progress import track

import dsmopt
from dsmopt.model.config import resolve
from dsmopt.model.parameters import representative, settings
from dsmopt.scoring.names import LETTERS
from dsmopt.scoring.tasks import task_of
from dsmopt.study.study import open_study

STUDIES = ("english", "spanish", "hungarian", "vectors")

# Dobó 2019, chapters 5 and 6. P / S / H on MEN's test part unless a set is named.
ON_COUNTS = {  # the British National Corpus; Cos-PPmi was run on other extractions of it (Lc)
    "Cos-PPmi": ".52 / .57 / .55",
    "BestCvbmDcBnc2": ".71 / .71 / .71",
    "BestCvbmDcBnc": ".67 / .69 / .68",
    "BestPmMv2OnCvbm": ".51 / .64 / .57",
}
ON_VECTORS = {  # GloVe; the last on word2vec
    "Cos": ".80 / .80 / .80",
    "Cos-Zero0": ".73 / .74 / .74",
    "BestPmMv2": ".82 / .82 / .82",
    "BestPmMv": ".80 / .80 / .80",
    "BestCvbmDcBnc2OnPm": ".33 / .40 / .36",
}
OTHER_SETS = {
    "rg-65": (".73", ".81"),
    "mc-28": (".84", ".81"),
    "wordsim-353": (".58", ".56"),
    "simlex-999": (".40", ".37"),
}
ACROSS_LANGUAGES = {  # H on the English, Spanish and Hungarian test set
    "BestCvbmDcBnc2": (".71", ".81", ".72"),
    "BestCvbmDcEsWiki": (".63", ".80", ".63"),
    "BestCvbmDcHuWiki": (".67", ".83", ".62"),
}


def show(title, header, rows):
    lines = [header, ["---"] * len(header), *rows]
    print(f"### {title}\n", *("| " + " | ".join(map(str, line)) + " |" for line in lines), "", sep="\n", flush=True)


def short(*scores):
    return " / ".join(f"{score:.3f}".replace("0.", ".") for score in scores)


def named_configurations(title, study, winner, published):
    frame = dsmopt.evaluate(study.sources[0].data, study.tests[0], [*published, winner])
    names, theirs = [*published, "our winner"], [*published.values(), ""]
    ours = [short(*row) for row in frame[["pearson", "spearman", "h"]].to_numpy()]
    show(title, ["Configuration", "P / S / H here", "In the thesis"], zip(names, ours, theirs, strict=True))


def other_sets(study):
    rows = []
    for name, published in OTHER_SETS.items():
        ours = dsmopt.evaluate(study.sources[0].data, name, ["BestCvbmDcBnc2", "BestCvbmDcBnc"]).h
        rows.append([name, *(f"{short(h)} ({theirs})" for h, theirs in zip(ours, published, strict=True))])
    show("H on the other English sets (the thesis's in brackets)", ["Set", "BestCvbmDcBnc2", "BestCvbmDcBnc"], rows)


def winners(results):
    rows = [[name, *(result.best.get(name, "") for result in results.values())] for name in results["english"].best]
    rows.append(["Phase two", *(f"{LETTERS[result.metric]} {short(result.score)}" for result in results.values())])
    rows.append(["Trials", *(f"{result.evaluations:,}" for result in results.values())])
    show("Our winners", ["", *map(str.title, results)], rows)


def across_languages(studies, results):
    languages = STUDIES[:3]
    configs = {name: name for name in ("Cos-PPmi", *ACROSS_LANGUAGES)}
    configs |= {f"our {name.title()} winner": results[name].best for name in languages}
    columns = [
        dsmopt.evaluate(studies[name].sources[0].data, studies[name].tests[0], configs.values()).h for name in languages
    ]
    rows = []
    for row, name in enumerate(configs):
        published = [f" ({h})" for h in ACROSS_LANGUAGES.get(name, ())] or [""] * len(languages)
        rows.append([name, *(short(column[row]) + theirs for column, theirs in zip(columns, published, strict=True))])
    header = ["Configuration", *(f"{name.title()}, {studies[name].tests[0].name}" for name in languages)]
    show("H across languages, on whole test sets (the thesis's in brackets)", header, rows)


def heuristic_against_full_grid(study, trials):
    """The grid is scored without a store, which would take gigabytes. Duplicate measures count once."""
    measures = sorted({representative("VecSim", name) for name in settings("VecSim", "vectors")})
    others = ("FeatTransf", "VecNorm", "MinWFWeight")
    cells = list(itertools.product(*(settings(name, "vectors") for name in others)))
    task, engine, scores = task_of(study.sets("phase2")[0]), study.sources[0].engine, []
    for cell in track(cells, "The full grid", console=Console(stderr=True)):
        rest = resolve(dict(zip(others, cell, strict=True)), "vectors")
        scores.append(task.batch_values(engine, [rest._replace(VecSim=name) for name in measures])[:, 2])
    index = pd.MultiIndex.from_tuples([(name, *cell) for cell in cells for name in measures], names=["VecSim", *others])
    full = pd.Series(np.concatenate(scores), index).sort_values(ascending=False, kind="stable")
    searched = trials[trials.phase == "phase2"]
    tried = {(representative("VecSim", name), *cell) for name, *cell in searched[index.names].to_numpy().tolist()}
    place = next(place for place, config in enumerate(full.index) if config in tried)
    best, found = (dict(zip(index.names, full.index[at], strict=True)) for at in (0, place))
    test = dsmopt.evaluate(study.sources[0].data, study.tests[0], [best, found]).h
    rows = [
        ["Configurations scored on the phase-two set", f"{len(full):,}", f"{len(searched):,}"],
        ["Winner", *(", ".join(config.values()) for config in (best, found))],
        ["Its place in the full grid", 1, f"{place + 1:,}"],
        ["Its H in phase two", short(full.iloc[0]), short(full.iloc[place])],
        [f"Its H on {study.tests[0].name}", *map(short, test)],
        ["Of the full grid's best 26", 26, sum(config in tried for config in full.index[:26])],
    ]
    show("The heuristic against the full grid, on vectors", ["", "Full grid", "Heuristic"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in STUDIES:
        parser.add_argument(f"--{name}", type=Path, default=Path(__file__).with_name(f"{name}.toml"), metavar="STUDY")
    parser.add_argument("--storage", default="storage/dsmopt.db", help="{study} stands for each study's name")
    args = parser.parse_args()
    studies = {name: open_study(getattr(args, name)) for name in STUDIES}
    stores = {name: args.storage.replace("{study}", study.name) for name, study in studies.items()}
    results = {name: dsmopt.run(study, storage=stores[name]) for name, study in studies.items()}
    named_configurations("English counts", studies["english"], results["english"].best, ON_COUNTS)
    other_sets(studies["english"])
    named_configurations("English vectors", studies["vectors"], results["vectors"].best, ON_VECTORS)
    winners(results)
    across_languages(studies, results)
    trials = dsmopt.results(studies["vectors"], storage=stores["vectors"], search="heuristic")
    heuristic_against_full_grid(studies["vectors"], trials)


if __name__ == "__main__":
    main()
