"""The page, and the files beside it."""

from collections.abc import Callable

from dsmopt.report.folder import PAGE
from dsmopt.report.rendering import environment
from dsmopt.report.section import Findings, Section
from dsmopt.report.sections.answer import answer, next_steps
from dsmopt.report.sections.held_out import held_out
from dsmopt.report.sections.importance import importance
from dsmopt.report.sections.methods import methods
from dsmopt.report.sections.mistakes import mistakes
from dsmopt.report.sections.phase_one import phase_one
from dsmopt.report.sections.phase_two import best_settings, phase_two
from dsmopt.report.sections.searches import searches
from dsmopt.report.sections.sources import sources
from dsmopt.report.sections.words import words

# In the page's order. One that has nothing to show returns None.
SECTIONS: list[Callable[[Findings], Section | None]] = [
    answer,
    sources,
    held_out,
    mistakes,
    importance,
    best_settings,
    phase_one,
    phase_two,
    searches,
    methods,
    words,
    next_steps,
]


def report_files(findings: Findings) -> dict[str, str]:
    """Each file's text, by name."""
    jinja, bodies = environment(), []
    files: dict[str, str] = {}
    parts = jinja.get_template("parts.html").module
    for section in filter(None, (make(findings) for make in SECTIONS)):
        template = jinja.get_template(f"{section.name}.html")
        body = template.render(section.values, findings=findings, files=section.files, parts=parts)
        bodies.append((section, body))
        files.update(section.files)
    files[PAGE] = jinja.get_template("report.html").render(name=findings.study.name, sections=bodies)
    return files
