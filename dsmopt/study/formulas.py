"""The measures and schemes that a study file defines by their formulas."""

from collections.abc import Iterable

from dsmopt.errors import DsmoptError
from dsmopt.model.formulas.catalogue import OwnFormula, in_scope
from dsmopt.model.parameters import CATALOGUES
from dsmopt.study.study_file import StudyFile

_TABLES = (("measures", "VecSim"), ("schemes", "Weight"))


def formulas_of(file: StudyFile) -> list[OwnFormula]:
    """Return them, checked. Their names mean nothing outside the study."""
    formulas: list[OwnFormula] = []
    for table, parameter in _TABLES:
        for name, definition in getattr(file, table).items():
            try:
                with in_scope(formulas):
                    formulas.append(CATALOGUES[parameter].define(name, **definition.model_dump()))
            except DsmoptError as error:
                raise DsmoptError(f"{table}.{name}: {error}") from None
    return formulas


def check_alike(files: Iterable[StudyFile]) -> None:
    """Raise unless these studies can be open at once: a catalogue has one formula for each name."""
    seen: dict[tuple[str, str], object] = {}
    for file in files:
        for table, _ in _TABLES:
            for name, definition in getattr(file, table).items():
                if seen.setdefault((table, name), definition) != definition:
                    raise DsmoptError(f"Two of these studies define {name} differently. Give one of them another name.")
