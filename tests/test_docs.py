"""The manual's examples run as written, each page in a folder with small files under the names that it uses."""

import bz2
import doctest
import importlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import dsmopt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These wait for a user, or need a cluster or a server; the tests of workers and the store cover them.
NOT_RUN = re.compile(r"^dsmopt dashboard|--scheduler")

TOPICS = [
    "cat dog cow pig fox hen",
    "sun moon star sky cloud rain",
    "car bus van road wheel tram",
    "tea milk rice soup pie egg",
]
WORDS = " ".join(TOPICS).split()
VALUES = np.random.default_rng(0).normal(size=(len(WORDS), 8)) + np.repeat(np.eye(4, 8) * 2, 6, axis=0)


def write_files(folder):
    rng = np.random.default_rng(0)
    lines = (" ".join([*rng.choice(TOPICS[line % 4].split(), 5), *rng.choice(WORDS, 2)]) for line in range(600))
    text = "".join(f"The {line}.\n" for line in lines)
    for name in ("corpus", "wiki/aa"):
        (folder / name).mkdir(parents=True)
    (folder / "corpus/text.txt").write_text(text)
    early, late = 2 * text.replace("cow", "she").replace("bus", "he").replace("fox", "nurse"), 2 * text
    (folder / "early.txt").write_text(early)
    (folder / "late.txt").write_text(late)
    speeches = {"party": np.repeat(["left", "right"], 1200), "text": (early + late).splitlines()}
    pd.DataFrame(speeches).to_csv(folder / "speeches.csv", index=False)
    (folder / "stimuli.csv").write_text("word\ncat\nmoon\n")
    (folder / "wiki/aa/00.bz2").write_bytes(bz2.compress(text.encode()))
    (folder / "treebank.conllu").write_text(
        "1\tdogs\tdog\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tbark\tbark\tVERB\t_\t_\t0\troot\t_\t_\n\n"
    )
    pairs = [(WORDS[i], WORDS[j], 5 * (i // 6 == j // 6) + (i * j) % 4) for i in range(len(WORDS)) for j in range(i)]
    pd.DataFrame(pairs, columns=["word1", "word2", "score"]).to_csv(folder / "ratings.csv", index=False)
    labelled = [(line, at % 4) for at, line in enumerate(text.splitlines()[:120])]
    pd.DataFrame(labelled, columns=["text", "label"]).to_csv(folder / "labelled.csv", index=False)
    pd.DataFrame(VALUES, WORDS).to_csv(folder / "vectors.txt", sep=" ", header=False)
    sp.save_npz(folder / "m.npz", sp.csr_array(np.eye(2)))
    (folder / "rows.txt").write_text("cat\ndog\n")
    (folder / "columns.txt").write_text("purr\nbark\n")
    (folder / "wiki.toml").write_text(
        'source = "vectors.txt"\n[benchmarks]\nsplit = "ratings.csv"\n[space]\nVecSim = ["Cos*"]\n'
    )


def names_in_scope():
    keyed_vectors = SimpleNamespace(index_to_key=WORDS, vectors=VALUES)  # the readers' tests use gensim's own
    return {
        "dsmopt": dsmopt,
        "keyed_vectors": keyed_vectors,
        "array": VALUES,
        "words": WORDS,
        "frame": pd.DataFrame(VALUES, WORDS),
    }


def examples(page):
    """Python blocks whole, and each line that calls dsmopt, with what a `console` block says that it prints."""
    text = page.read_text(encoding="utf-8")
    for language, block in re.findall(r"^```(sh|console|python|pycon)\n(.*?)^```", text, re.S | re.M):
        if language == "console":
            for line, printed in re.findall(r"^\$ (dsmopt .*)\n((?:(?!\$ ).*\n)*)", block, re.M):
                yield "sh", line, printed
        elif language != "sh":
            yield language, block, None
        elif "DSMOPT_STORAGE=" not in block:
            lines = block.replace("\\\n", "").splitlines()
            yield from (("sh", line, None) for line in lines if line.startswith("dsmopt ") and not NOT_RUN.search(line))


# The reference's examples are the docstrings'.
WITH_EXAMPLES = [page for page in PAGES if page.name != "reference.md" and any(examples(page))]
ON_THE_DEMO = [page for page in WITH_EXAMPLES if re.search(r"^(\$ )?dsmopt \w+ demo", page.read_text("utf-8"), re.M)]
GROUPS = [ON_THE_DEMO, *([page] for page in WITH_EXAMPLES if page not in ON_THE_DEMO)]


def run_line(line, cli):
    """What the command prints. It runs in this process, which has the libraries loaded, unless it needs a shell."""
    if not re.search(r"[|<>*$&;~]", re.sub(r"'[^']*'| #.*", "", line)):
        return cli(*shlex.split(line, comments=True)[1:])
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(line, shell=True, env={**os.environ, "PATH": path}, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, f"{line}\n{done.stderr}"
    return done.stdout


def run_examples(page, cli):
    scope, loosely = names_in_scope(), doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    for language, example, expected in examples(page):
        if language == "python":
            exec(example, scope)
        elif language == "pycon":
            session = doctest.DocTestParser().get_doctest(example, scope, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=loosely).run(session, clear_globs=False).failed
            scope = session.globs
        else:
            printed = run_line(example, cli)
            assert not expected or doctest.OutputChecker().check_output(expected, printed, loosely), printed


@pytest.mark.usefixtures("own_catalogues")
@pytest.mark.filterwarnings("ignore::dsmopt.DsmoptWarning")
@pytest.mark.parametrize("pages", GROUPS, ids=lambda pages: "demo" if pages is ON_THE_DEMO else pages[0].name)
def test_examples_run_and_print_what_the_page_says(pages, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    if pages is ON_THE_DEMO:
        cli("run", "demo")
    for page in pages:
        write_files(folder := tmp_path / page.name)
        if pages is ON_THE_DEMO:
            shutil.copytree(tmp_path / "storage", folder / "storage")
        monkeypatch.chdir(folder)
        run_examples(page, cli)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.usefixtures("own_catalogues")
def test_docstring_examples_run():
    files = [file for file in (ROOT / "dsmopt").rglob("*.py") if ">>>" in file.read_text(encoding="utf-8")]
    modules = [".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__") for file in files]
    results = [doctest.testmod(importlib.import_module(module)) for module in modules]
    assert sum(result.attempted for result in results) > 10
    assert not any(result.failed for result in results)
