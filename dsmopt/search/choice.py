"""Which configuration a finished search answers with."""

from dsmopt.store.record import Outcome
from dsmopt.store.runs import Run
from dsmopt.study.study import Study


def choose_winner(study: Study, run: Run) -> Outcome:
    """The best of phase two, which must have a trial that applies."""
    best = run.ranking().head(1)
    return Outcome(best=run.configs(best)[0]._asdict(), score=best["score"].iloc[0], evaluations=run.evaluations)
