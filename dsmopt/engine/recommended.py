"""The configuration to take without ratings, fitted to what a source keeps. docs/models.md has the measurements."""

from dsmopt.data.counts.source import Counts
from dsmopt.data.sources.source import Source
from dsmopt.model.config import RECOMMENDED, Config, resolve
from dsmopt.model.parameters import OFF, PARAMETERS

_WINDOWS = ("Topics", "10 Linear", "5 Linear", "3 Linear", "2 Linear", "AsCounted")
_RANKS = (10, 25, 50, 100, 200, 300, 400, 500, 600)
_RANK_SCALE, _RANK_GROWTH = 0.7, 0.4  # the best rank goes with the number of tokens to this power
_ENOUGH_TO_SPARE_ONE = 100  # dimensions
_COUNTS_PER_TOKEN = 10  # a guess, for counts that do not say how large their corpus was


def recommended(source: Source, dimensions: int | None = None) -> Config:
    """Return as much of `Recommended` as the counts allow, in as many dimensions as the corpus can fill."""
    config = resolve(RECOMMENDED, source.kind)
    if not isinstance(source, Counts):
        return config
    tokens = source.corpus_tokens or sum(space.matrix.sum() for space in source.spaces) / _COUNTS_PER_TOKEN
    fitting = _RANK_SCALE * tokens**_RANK_GROWTH
    rank = dimensions or min(_RANKS, key=lambda rank: abs(rank - fitting))
    config = config._replace(**{name: OFF[name] for name in _lacking(source)})
    if not (spelt := source.spellings):
        config = config._replace(Phrases="false", Forms="0", Subwords="0", Grammar="0", Capitals="0")
    elif spelt.single_words == len(spelt.words):
        config = config._replace(Phrases="false")
    return config._replace(
        DimRed=f"SVD {rank} Exp 0.25 Skip 1",
        Window=next(window for window in _WINDOWS if not source.why_not("Window", window)),
        Isolation=config.Isolation if rank >= _ENOUGH_TO_SPARE_ONE else "0",
    )


def missing_from_recommended(source: Source) -> str | None:
    """Return a notice of what `recommended` has to leave out on these counts; None if it is whole."""
    if not (lacking := _lacking(source)):
        return None
    whole, used = resolve(RECOMMENDED, source.kind)._asdict(), recommended(source)._asdict()
    changes = ", ".join(f"{name} {used[name]} for {whole[name]} ({PARAMETERS[name].title})" for name in lacking)
    return (
        f"These counts do not keep all that {RECOMMENDED} needs, so it has {changes}. "
        "For the whole of it, start from the text (in a study, with wide = true), or count with the preset wide."
    )


def _lacking(source: Source) -> list[str]:
    return [
        name for name, setting in resolve(RECOMMENDED, source.kind)._asdict().items() if source.why_not(name, setting)
    ]
