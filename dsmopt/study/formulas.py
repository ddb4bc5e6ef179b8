"""The measures and schemes that a study file defines by their formulas."""

from collections.abc import Iterable

from dsmopt.errors import DsmoptError
from dsmopt.model.formulas.similarity import register_measure
from dsmopt.model.formulas.weighting import register_scheme
from dsmopt.study.study_file import StudyFile

_from_files: set[str] = set()


def register_formulas(file: StudyFile) -> None:
    """Put them in the catalogues, in place of any that an earlier study gave the same names."""
    for table, register in (("measures", register_measure), ("schemes", register_scheme)):
        for name, definition in getattr(file, table).items():
            try:
                register(name, **definition.model_dump())
            except DsmoptError as error:
                raise DsmoptError(f"{table}.{name}: {error}") from None
            _from_files.add(name)


def of_other_studies(file: StudyFile) -> set[str]:
    """Settings that this study must not search, as they would be missing when it is opened alone."""
    return _from_files - {*file.measures, *file.schemes}


def check_alike(files: Iterable[StudyFile]) -> None:
    """Raise unless these studies can be open at once: a catalogue has one formula for each name."""
    seen: dict[tuple[str, str], object] = {}
    for file in files:
        for table in ("measures", "schemes"):
            for name, definition in getattr(file, table).items():
                if seen.setdefault((table, name), definition) != definition:
                    raise DsmoptError(f"Two of these studies define {name} differently. Give one of them another name.")
