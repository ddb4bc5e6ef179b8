"""What a search gains on the user's own task, how fast texts are embedded, and whether shuffled labels win.

    python benchmarks/tasks.py gain CORPUS TEXTS [--tasks topics intents sentences]
    python benchmarks/tasks.py embed MODEL CORPUS
    python benchmarks/tasks.py shuffled TEXTS

TEXTS is a folder with ag-news/test.csv, banking77/{train,test}.csv and stsb/stsb-en-{dev,test}.csv. `gain` runs `init`,
`check` and `run`, by default with an empty cache. Each study splits one file, and is tested on its third part and on a
second file, which no search saw.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

import dsmopt
from dsmopt.data.tables.files import open_text
from dsmopt.data.words.texts import tokenise
from dsmopt.scoring.significance import LEVEL
from dsmopt.study.study import open_study


def tables(folder: Path) -> dict[str, tuple[pd.DataFrame, pd.DataFrame]]:
    """By task, the table to search on and the one to test on."""
    news = pd.read_csv(folder / "ag-news/test.csv", names=["label", "title", "text"])
    news = pd.DataFrame({"text": (news.title + " " + news.text).str.replace("\\", " "), "label": news.label})
    names = ["sentence1", "sentence2", "score"]
    return {
        "topics": (news[::2], news[1::2]),
        "intents": tuple(pd.read_csv(folder / f"banking77/{part}.csv") for part in ("train", "test")),
        "sentences": tuple(pd.read_csv(folder / f"stsb/stsb-en-{part}.csv", names=names) for part in ("dev", "test")),
    }


def command_seconds(*arguments: object, folder: Path) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-m", "dsmopt", *map(str, arguments)], cwd=folder, check=True, stdout=sys.stderr)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def trial_seconds(study_file: Path) -> float:
    """The time of one more trial on the phase-two set, once its words have their vectors."""
    study = open_study(study_file)
    (source,), objective = study.sources, study.objective("phase2")
    start = dsmopt.load_model(study, storage=study_file.with_name("store.db")).config
    configs = [start._replace(CommonWords=str(share)) for share in (0.0002, 0.0005, 0.002, 0.005)]
    objective.scores(source.engine, configs[:1])
    before = time.process_time()
    objective.scores(source.engine, configs[1:])
    return (time.process_time() - before) / 3


def print_gain(arguments: argparse.Namespace) -> None:
    titles = "Task | Set | Metric | `build` | Winner | Gain (95% interval) | TF-IDF | Trials | s a trial | CPU s"
    print(f"| {titles} | Of it, check |")
    print("|---" * 11 + "|")
    for task in arguments.tasks:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            os.environ["XDG_CACHE_HOME"] = str(arguments.cache or folder / "cache")
            for table, file in zip(tables(arguments.texts)[task], ("own.csv", "unseen.csv"), strict=True):
                table.to_csv(folder / file, index=False)
            seconds = command_seconds("init", arguments.corpus.resolve(), "own.csv", "unseen.csv", folder=folder)
            seconds += (counting := command_seconds("check", "study.toml", folder=folder))
            seconds += command_seconds("run", "study.toml", "--storage", "store.db", "--jobs", 1, folder=folder)
            result = dsmopt.run(folder / "study.toml", storage=folder / "store.db", quiet=True)
            costs = (
                f"{result.evaluations} | {trial_seconds(folder / 'study.toml'):.2f} | {seconds:.0f} | {counting:.0f}"
            )
            for test in result.tests:
                for metric in ["spearman"] if task == "sentences" else ["precision", "accuracy"]:
                    rows = {row.model: row for row in test.rows(metric)}
                    built = rows["Recommended"]
                    gain = f"{built.difference:+.3f} ({built.difference_low:+.3f} to {built.difference_high:+.3f})"
                    scores = f"{built.score:.3f} | {rows['Winner'].score:.3f} | {gain} | {rows['TF-IDF'].score:.3f}"
                    print(f"| {task} | {test.name} | {metric} | {scores} | {costs} |", flush=True)


def print_embed(arguments: argparse.Namespace) -> None:
    model = dsmopt.load_model(arguments.model)
    with open_text(arguments.corpus) as lines:
        texts = list(islice(filter(str.strip, lines), arguments.count))
    keyed, tokens = model.to_gensim(), tokenise(texts, model.language).lists()
    runs = {
        "gensim's get_mean_vector, of tokens": lambda: [keyed.get_mean_vector(each) for each in tokens if each],
        "embed, of tokens": lambda: model.embed(tokens, unknown="zero"),
        "embed, of strings": lambda: model.embed(texts, unknown="zero"),
    }
    print(f"{len(texts):,} texts, {sum(map(len, tokens)):,} tokens, {keyed.vector_size} dimensions")
    seconds = []
    for name, function in runs.items():
        before = time.process_time()
        function()
        seconds.append(time.process_time() - before)
        print(f"{name}: {seconds[-1]:.1f} CPU s, {seconds[0] / seconds[-1]:.1f} times gensim's speed", flush=True)


def print_shuffled(arguments: argparse.Namespace) -> None:
    news = tables(arguments.texts)["topics"][0]
    counts, found = dsmopt.count(texts=news.text, preset="wide"), Counter[str]()
    for seed in range(arguments.runs):
        table = news.sample(arguments.size, random_state=seed)
        table["label"] = np.random.default_rng(seed).permutation(table.label)
        study = {"source": counts, "search": "adaptive", "benchmarks": {"split": table}}
        with tempfile.TemporaryDirectory() as folder:
            result = dsmopt.run(study, storage=Path(folder, "store.db"), jobs=1, quiet=True)
        winner, *rivals = result.tests[0].headline
        built = next(row for row in rivals if row.model == "Recommended")
        found["Leaves Recommended"] += winner.signature != built.signature
        found["Beats it on the test, unadjusted"] += built.difference > 0 and built.p < LEVEL
        found["Beats any rival (Holm)"] += any(row.difference > 0 and row.p_holm < LEVEL for row in rivals)
    for name, count in found.items():
        print(f"{name}: {count} of {arguments.runs} runs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    gain, embed, shuffled = map(commands.add_parser, ("gain", "embed", "shuffled"))
    gain.add_argument("corpus", type=Path)
    gain.add_argument("texts", type=Path)
    gain.add_argument("--tasks", nargs="+", default=["topics", "intents", "sentences"])
    gain.add_argument("--cache", type=Path, help="keep counts and fits here, so that later times leave them out")
    embed.add_argument("model", help="a saved model")
    embed.add_argument("corpus", type=Path, help="a text on each line")
    embed.add_argument("--count", type=int, default=100_000)
    shuffled.add_argument("texts", type=Path)
    shuffled.add_argument("--runs", type=int, default=100)
    shuffled.add_argument("--size", type=int, default=450, help="texts in each run")
    for command, function in ((gain, print_gain), (embed, print_embed), (shuffled, print_shuffled)):
        command.set_defaults(function=function)
    arguments = parser.parse_args()
    arguments.function(arguments)


if __name__ == "__main__":
    main()
