"""What the store keeps about a run, beside its trials. Changing it needs a new format."""

import json
from typing import Any

from pydantic import BaseModel

from dsmopt import __version__
from dsmopt.errors import DsmoptError
from dsmopt.model.parameters import Choices
from dsmopt.store.ranking import Standings

Selection = dict[str, dict[str, dict[str, str]]]  # grid, parameter, setting: why it was chosen

FORMAT = 1
HEURISTIC = "heuristic"


class Outcome(BaseModel):
    best: dict[str, str]
    score: float
    evaluations: int
    verdict: str = ""  # a sentence on why this is the answer, where the highest score alone does not decide


class Record(BaseModel):
    format: int = FORMAT
    version: str = __version__
    name: str
    search: str
    seed: int | None = None
    budget: int | None = None
    kind: str
    objective: str
    sets: dict[str, list[str]]
    identity: dict[str, Any]
    source_stamp: str | None = None
    written: dict[str, Any]  # the tables [space], [basic] and [select] as the user wrote them
    space: Choices  # what they stood for at the first launch
    basic: Choices
    planned: dict[str, int] = {}
    selection: Selection | None = None
    phase_one: Standings = {}  # of the selected settings, for the tie rule
    outcome: Outcome | None = None
    notes: dict[str, Any] = {}


def read_record(text: str, store: object) -> Record:
    if (found := json.loads(text)["format"]) != FORMAT:
        raise DsmoptError(f"The store {store} holds a run in format {found}; this dsmopt reads {FORMAT}. Upgrade it.")
    return Record.model_validate_json(text)


def run_label(search: str, seed: int | None) -> str:
    return search if seed is None else f"{search}-{seed}"
