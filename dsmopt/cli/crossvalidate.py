"""`dsmopt crossvalidate`: test a whole search on ratings that are too few to spare a test set."""

from statistics import fmean
from typing import Annotated

from typer import Option

from dsmopt.cli import options
from dsmopt.cli.output import print_json, print_table
from dsmopt.cli.stopping import stoppable
from dsmopt.scoring.names import LETTERS


def command(
    study: options.Study,
    folds: Annotated[int, Option(help="How many parts to divide the ratings into.")] = 5,
    storage: options.Storage = None,
    search: Annotated[str, Option(help=options.SEARCH_NAMES)] = "adaptive",
    trials: options.Trials = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Repeat a search without each part of the ratings, and test on that part."""
    with stoppable():
        from dsmopt.api.cross_validation import cross_validate

        result = cross_validate(
            study, folds=folds, storage=storage, search=search, trials=trials, seed=seed, jobs=jobs, scheduler=scheduler
        )
    if as_json:
        print_json(result.model_dump())
        return
    print(f"{LETTERS[result.metric]} of the {result.search} search's winners, in {folds} folds\n")
    rows: list[list[object]] = [
        [number, f"{fold.scored} of {fold.items}", fold.development, fold.held_out, fold.baseline, fold.whole]
        for number, fold in enumerate(result.folds, 1)
    ]
    whole = fmean(fold.whole for fold in result.folds)
    rows.append(["Mean", "", result.development, result.held_out, result.baseline, whole])
    print_table(["Fold", "Items", "Development", "Held out", result.baseline_name, "Held out, all items"], rows)
    print(
        f"\nOn held-out items the search leads {result.baseline_name} by {result.held_out - result.baseline:+z.3f} "
        f"(standard deviation over the folds: {result.lead_deviation:.3f}).\n"
    )
    names = list(dict.fromkeys(name for fold in result.folds for name in fold.best))
    winners = [[number, *(fold.best.get(name, "-") for name in names)] for number, fold in enumerate(result.folds, 1)]
    print_table(["Fold", *names], winners)
