"""What the store keeps about a run, beside its trials. Changing it needs a new format."""

from typing import Any

from pydantic import BaseModel

from dsmopt import __version__
from dsmopt.errors import DsmoptError
from dsmopt.model.parameters import Choices
from dsmopt.store.ranking import Standings
from dsmopt.study import identity
from dsmopt.study.study import Study

Selection = dict[str, dict[str, dict[str, str]]]  # grid, parameter, setting: why it was chosen

FORMAT = 3
HEURISTIC = "heuristic"


class Outcome(BaseModel):
    best: dict[str, str]
    score: float
    evaluations: int
    cut_short: bool = False  # by a time limit or a callback, so the next launch goes on
    verdict: str = ""  # a sentence on why this is the answer, where the highest score alone does not decide
    rivals: dict[str, float] = {}  # a function's values, which the final test could not ask it for later


class FunctionRecord(BaseModel):
    """What tells a user's objective function from another. The function itself is never stored."""

    name: str
    code: str  # a digest
    data: list[str]  # digests of what it refers to, in each state that is known to give the same scores


class Origin(BaseModel):
    """The study file that a run came from. The demo and a study that was made in Python have none."""

    file: str | None = None
    from_store: str | None = None  # the way to it from a SQLite store's folder
    text: str | None = None  # a digest


class Record(BaseModel):
    format: int = FORMAT
    version: str = __version__
    name: str
    origin: Origin | None = None  # unknown for a run of format 1, until its next launch
    search: str
    seed: int | None = None
    budget: int | None = None
    kind: str
    objective: str
    function: FunctionRecord | None = None
    sets: dict[str, list[str]]
    identity: dict[str, Any]
    source_stamp: str | None = None
    source_files: dict[str, list[int]] | None = None  # the size and time of each, to name those that have changed
    counts_files: dict[str, str] | None  # kept for each corpus, by its name; None until a migration has looked
    winner_file: str | None = None
    written: dict[str, Any]  # the tables [space], [basic] and [select] as the user wrote them
    defaults: dict[str, str | bool]  # of `unknown`, `split_by` and `mixture`, which stay if the file leaves them open
    recommended: dict[str, str] | None  # as it was at the first launch; None until a migration has seen the source
    space: Choices  # what they stood for at the first launch
    basic: Choices
    planned: dict[str, int] = {}
    selection: Selection | None = None
    phase_one: Standings = {}  # of the selected settings, for the tie rule
    outcome: Outcome | None = None
    notes: dict[str, Any] = {}

    def as_scored(self, study: Study) -> Study:
        """Return the study under the defaults that the run began with, and by a function if the run had one."""
        return (study.maximising(_absent) if self.function and not study.function else study).assuming(self.defaults)

    def changes(self, study: Study) -> list[str]:
        """In what the study's data differs from this run's. Loads the source only if its files were touched."""
        study = self.as_scored(study)
        untouched = self.source_stamp and self.source_stamp == identity.source_stamp(study)
        known = self.identity[identity.SOURCE] if untouched else None
        searched = next((each for each in study.sources if each.name == self.identity.get(identity.SEARCHED)), None)
        phase_one = identity.SETS["phase1"] in self.identity
        lists = [self.space, self.basic]
        new = identity.identity(study, searched or study.sources[0], self.kind, lists, phase_one=phase_one, known=known)
        return identity.changed_data(self.identity, new)


def _absent(model: object) -> float:
    raise DsmoptError("This run's objective is a function, which only `dsmopt.run` is given.")


def run_label(search: str, seed: int | None) -> str:
    return search if seed is None else f"{search}-{seed}"
