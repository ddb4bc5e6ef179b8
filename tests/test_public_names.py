"""What editors, type checkers and `help` see of `dsmopt`."""

import inspect
import re
import subprocess
import sys

import pytest

import dsmopt
from docs import write_reference
from docs.write_reference import arguments, entries, sections

PUBLIC = dict(write_reference.public())
# Users get these from functions, and never make one.
ONLY_RETURNED = {"Result"}
CALLED = [name for name in PUBLIC if name not in ONLY_RETURNED]


def test_the_names_complete():
    assert {"Model", "Result", "run", "load_model", "neighbours"} <= set(dir(dsmopt))
    with pytest.raises(AttributeError):
        dsmopt.laod_model  # noqa: B018


def test_help_loads_no_heavy_library():
    program = "import sys, dsmopt.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert {"numpy", "pandas", "optuna", "numba", "sqlalchemy"}.isdisjoint(loaded.split())


@pytest.mark.parametrize("name", CALLED)
def test_no_argument_is_any(name):
    is_any = re.compile(r"(^|\| )(typing\.)?Any\b|^typing.Optional\[typing.Any").search
    vague = [
        each.name for each in arguments(PUBLIC[name]) if each.annotation is each.empty or is_any(str(each.annotation))
    ]
    assert not vague


@pytest.mark.parametrize("name", CALLED)
def test_the_docstring_describes_each_argument_and_the_result(name):
    thing = PUBLIC[name]
    by_heading = sections(thing)
    described = {each.strip() for term, _ in entries(by_heading.get("Parameters", "")) for each in term.split(",")}
    # The estimator's signature spells out its `**settings`.
    given = arguments(thing)[:5] if name == "WordSimilarity" else arguments(thing)
    assert by_heading[""].strip()
    assert not {each.name for each in given} - {each.lstrip("\\*") for each in described}
    if inspect.isfunction(thing) and thing.__annotations__.get("return") is not None:
        assert entries(by_heading.get("Returns", ""))


def test_the_reference_is_current():
    assert write_reference.PAGE.read_text(encoding="utf-8") == write_reference.page(), "Run docs/write_reference.py."
