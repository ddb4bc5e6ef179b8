"""The measures and schemes that a study file defines by their formulas."""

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
