import re
import shutil
import subprocess

import pytest

from dsmopt.data.benchmarks.builtin import BENCHMARKS
from dsmopt.report.bibliography import as_latex, cited
from dsmopt.report.sections.methods import REFERENCES
from dsmopt.scoring.tasks import TASKS
from dsmopt.search.searches import SEARCHES

PARAGRAPH = " ".join(
    [
        *(f"{name} ({known.credit})." for name, known in BENCHMARKS.items()),
        *(each.method for each in [*SEARCHES.values(), *TASKS.values()]),
        "A 95% interval, p < 0.001, and a_set & {more} #1 end here.",
    ]
)


def test_every_work_that_can_be_cited_is_listed_once_and_becomes_a_citation():
    works = cited(PARAGRAPH, REFERENCES)
    assert sum(work.reference.startswith("Dobó, A. (2019)") for work in works) == 1
    latex = as_latex(PARAGRAPH, works)
    assert set(re.findall(r"\\cite\w+\{(\w+)\}", latex)) == {work.key for work in works}
    assert re.findall(r"[A-Z][\w-]+(?: et al\.)?,? \(?(?:19|20)\d\d\b", latex) == []
    assert r"heuristic of \citet{dobo2019}" in latex
    assert r"\citep{bruni2014}" in latex


def test_a_reference_becomes_the_fields_of_its_entry():
    [work] = cited("Bruni, Tran and Baroni 2014", REFERENCES)
    assert work.bibtex.splitlines() == [
        "@article{bruni2014,",
        "  author = {Bruni, E. and Tran, N. K. and Baroni, M.},",
        "  title = {{Multimodal distributional semantics}},",
        "  year = {2014},",
        "  journal = {Journal of Artificial Intelligence Research},",
        "  volume = {49},",
        "  pages = {1--47},",
        "}",
    ]


@pytest.mark.parametrize(("package", "style"), [(r"\usepackage{natbib}", "plainnat"), ("", "plain")])
def test_latex_and_bibtex_take_the_whole_paragraph(tmp_path, package, style):
    if not (shutil.which("pdflatex") and shutil.which("bibtex")):
        pytest.skip("pdflatex is not on PATH")
    works = cited(PARAGRAPH, REFERENCES)
    (tmp_path / "methods.bib").write_text("".join(work.bibtex for work in works))
    latex = as_latex(PARAGRAPH, works)
    assert latex.endswith(r"A 95\% interval, p \textless{} 0.001, and a\_set \& \{more\} \#1 end here." + "\n")
    ending = rf"\bibliographystyle{{{style}}}\bibliography{{methods}}\end{{document}}"
    (tmp_path / "paper.tex").write_text(rf"\documentclass{{article}}{package}\begin{{document}}{latex}{ending}")
    typeset = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "paper"]
    for command in (typeset, ["bibtex", "paper"], typeset):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-1500:]
        assert "Warning--" not in done.stdout
    assert (tmp_path / "paper.bbl").read_text().count(r"\bibitem") == len(works)
