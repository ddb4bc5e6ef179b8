"""The measures and schemes that a study file defines by their formulas."""

from collections.abc import Iterable

from dsmopt.errors import DsmoptError
from dsmopt.model.formulas.similarity import register_measure
from dsmopt.model.formulas.weighting import register_scheme
from dsmopt.model.parameters import CATALOGUES
from dsmopt.study.study_file import StudyFile

_TABLES = (("measures", "VecSim", register_measure), ("schemes", "Weight", register_scheme))
_from_files: dict[tuple[str, str], object] = {}  # the catalogues' entries, by parameter and name


def register_formulas(file: StudyFile) -> None:
    """Put them in the catalogues, in place of any that an earlier study gave the same names."""
    for table, parameter, register in _TABLES:
        for name, definition in getattr(file, table).items():
            try:
                register(name, **definition.model_dump())
            except DsmoptError as error:
                raise DsmoptError(f"{table}.{name}: {error}") from None
            _from_files[parameter, name] = CATALOGUES[parameter][name]


def of_other_studies(file: StudyFile) -> set[tuple[str, str]]:
    """Parameters with settings that this study must not search, as they would be missing when it is opened alone."""
    own = {(parameter, name) for table, parameter, _ in _TABLES for name in getattr(file, table)}
    return {key for key, entry in _from_files.items() if CATALOGUES[key[0]].added.get(key[1]) is entry} - own


def check_alike(files: Iterable[StudyFile]) -> None:
    """Raise unless these studies can be open at once: a catalogue has one formula for each name."""
    seen: dict[tuple[str, str], object] = {}
    for file in files:
        for table, _, _ in _TABLES:
            for name, definition in getattr(file, table).items():
                if seen.setdefault((table, name), definition) != definition:
                    raise DsmoptError(f"Two of these studies define {name} differently. Give one of them another name.")
