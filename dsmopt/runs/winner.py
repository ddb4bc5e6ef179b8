"""A run's winner as a model: saved beside the store, or computed from the source."""

from contextlib import suppress
from dataclasses import replace

from dsmopt.data.words.texts import tokenise
from dsmopt.engine.model import Model
from dsmopt.engine.saved import open_model
from dsmopt.errors import DsmoptError, warn
from dsmopt.store.runs import Run
from dsmopt.study.study import Study

_MOST_WORDS = 200_000  # of a download, or of spellings: all would take gigabytes, and hours with Crowding
_MOST_WORDS_FOR_TEXTS = 100_000  # of counts: about what `build` keeps of a large corpus


def winner_of(study: Study, run: Run) -> Model:
    """Return the saved winner, which needs no source. Where there is none, it is computed, and saved if it can be."""
    if saved := _saved(run):
        if run.kind == "vectors" and len(saved) >= _MOST_WORDS:
            with suppress(DsmoptError):  # while the source is there, it answers for its rarer words too
                return computed_winner(study, run)
        return saved
    model = computed_winner(study, run)
    _save(study, run, model)
    return model


def _saved(run: Run) -> Model | None:
    with suppress(DsmoptError):  # a damaged file is made again from the source
        return open_model(run.winner_file) if run.winner_file else None
    return None


def computed_winner(study: Study, run: Run) -> Model:
    """Return the winner on its source's engine, so that its settings can be changed. The source must be as it was."""
    from dsmopt.engine.computed import model_of

    if (winner := run.winner) is None:
        raise DsmoptError(f"The {run.label} search of {run.name} has no winner yet. `dsmopt run` continues it.")
    if not run.concluded:
        warn(f"The {run.search_label} search of {run.name} has not finished. Using its best configuration so far.")
    run.verify(study := run.study_for(study))
    return model_of(study.source_named(run.source).engine, winner, f"{run.name} ({run.label})", study.sample)


def save_winners(study: Study, run: Run) -> None:
    """Save the winner of each source of a concluded search, unless that is done."""
    for each in run.joint.runs:
        if run.concluded and not _saved(each):
            _save(study, each, computed_winner(study, each))


def _save(study: Study, run: Run, model: Model) -> None:
    from dsmopt.scoring.scale import scale_of

    study = run.study_for(study)
    source = study.source_named(run.source)
    if not run.concluded or source.table.transformer:  # it encodes any word when asked, which no file could do
        return
    path, words = run.winner_path(), _words_to_save(study, model)
    try:
        replace(model, scale=scale_of(model.engine, model.config, study.development)).save(path, words, overwrite=True)
        run.record.winner_file = path.name
        run.save(only_if_unchanged=True)
    except (DsmoptError, OSError) as error:
        warn(f"The winner could not be saved as {path}, so it needs its source. {error}")


def _words_to_save(study: Study, model: Model) -> list[str] | None:
    """Return the commonest words and those that the study's sets use; None for all."""
    is_for_texts = model.kind == "counts" and study.tunes_vectors
    most = _MOST_WORDS_FOR_TEXTS if is_for_texts else _MOST_WORDS
    may_be_cut = is_for_texts or model.kind == "vectors" or model.rows.wordbook.has_spellings_as_rows
    if len(model) <= most or not may_be_cut or model.rows.about.has_spaces:
        return None
    entries = [entry for part in study.benchmarks.as_written for entry in part.texts or part.words]
    used = [*entries, *tokenise(entries, model.language).types]
    used += [part for word in used for part in (word.lower(), *word.split("-"))]
    return [*model.words(most), *(word for word in dict.fromkeys(used) if word in model)]
