"""The mixture of a study's sources, which is searched as one more source."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, cast

from dsmopt.data.benchmarks.benchmark import distinct_names
from dsmopt.data.sources.source import VectorSource
from dsmopt.errors import DsmoptError
from dsmopt.study.sources import StudySource
from dsmopt.study.study_file import SourceFile

if TYPE_CHECKING:  # the engine is slow to import, and a finished run has no use for it
    from dsmopt.engine.mixture import Mixture
    from dsmopt.engine.sides import Side

MIXTURE = "mixture"


class MixedSource(StudySource):
    """Joins the vectors and each corpus's `Recommended`. Its settings of Source are their shares."""

    def __init__(self, members: Sequence[StudySource], name: str) -> None:
        vars(self).update({key: getattr(members[0], key) for key in self.__dataclass_fields__})
        self.members, self.name, self.table = members, name, SourceFile.model_construct()

    @cached_property
    def data(self) -> "Mixture":
        from dsmopt.engine.mixture import Mixture, searched_shares

        sides = [_side(member) for member in self.members]
        return Mixture(sides, searched_shares(sides), str(self.name))

    @cached_property
    def why_impossible(self) -> str | None:
        """Why the members cannot be mixed; None if they can."""
        from dsmopt.engine.sides import check_mixable

        for member in self.members:
            member.data  # noqa: B018  (a source that cannot be read is an error of its own)
        try:
            check_mixable([_side(member) for member in self.members])
        except DsmoptError as error:
            return str(error)
        return None


def mixed_source(sources: Sequence[StudySource]) -> MixedSource | None:
    """Return the mixture of those sources that have a fixed vocabulary, if there are two or more."""
    members = sorted((each for each in sources if not each.table.transformer), key=lambda each: each.name or "")
    name = distinct_names([*(str(each.name) for each in sources), MIXTURE], "-")[-1]
    return MixedSource(members, name) if len(members) > 1 else None


def _side(member: StudySource) -> "Side":
    from dsmopt.engine.computed import model_of
    from dsmopt.engine.recommended import recommended
    from dsmopt.engine.sides import Side

    if member.kind == "counts":
        return Side.of_model(str(member.name), model_of(member.engine, recommended(member.data)))
    return Side.of_vectors(str(member.name), cast(VectorSource, member.data))
