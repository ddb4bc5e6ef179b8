"""From what a user names, a study or a source with a configuration, to a model."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, cast

from dsmopt.data.benchmarks.benchmark import distinct_names
from dsmopt.data.sources.source import variants_of
from dsmopt.engine.configs import ConfigLike, as_config, config_text, source_in
from dsmopt.engine.engine import Engine
from dsmopt.engine.model import Model
from dsmopt.errors import DsmoptError, warn
from dsmopt.model.config import Config, baseline_name

if TYPE_CHECKING:  # the readers and the store are slow to import, and a remembered model needs neither
    from dsmopt.data.sources.loading import SourceLike
    from dsmopt.store.database import Storage
    from dsmopt.store.runs import Run
    from dsmopt.study.study import Study, StudyLike

Target: TypeAlias = "StudyLike | SourceLike"


def as_study(target: "Target") -> "Study | None":
    """The study that `target` stands for; None if it is a source."""
    if isinstance(target, str | os.PathLike):
        is_study = target == "demo" or Path(target).suffix.lower() == ".toml"
    elif isinstance(target, Mapping):  # vectors may be a mapping too
        is_study = isinstance(target.get("benchmarks"), Mapping)
    else:
        is_study = hasattr(target, "source_named")
    if not is_study:
        return None
    from dsmopt.study.study import open_study

    return open_study(cast("StudyLike", target))


def configured(engine: Engine, config: ConfigLike) -> Model:
    """The model of a name, a mapping, or text such as `Cos-PPmi,DimRed=SVD 200`."""
    kind, resolved = engine.source.kind, _changed(as_config(None, engine.source), config, engine)
    return Model(engine, resolved, config if isinstance(config, str) else config_text(resolved, kind))


def _changed(base: Config, changes: "ConfigLike | None", engine: Engine) -> Config:
    """A transformer's name alone, as a setting of Source, leaves the layer and pooling as they are."""
    config = as_config(changes, engine.source, base=base)
    is_bare_name = any(variant.startswith(f"{config.Source} layer ") for variant in variants_of(engine.source))
    return config._replace(Source=base.Source) if is_bare_name else config


def winner_of(study: "Study", run: "Run") -> Model:
    if (winner := run.winner) is None:
        raise DsmoptError(f"The {run.label} search of {run.name} has no winner yet. `dsmopt run` continues it.")
    if not run.concluded:
        warn(f"The {run.search_label} search of {run.name} has not finished. Using its best configuration so far.")
    run.verify(study)
    return Model(study.source_named(run.source).engine, winner, f"{run.name} ({run.label})")


def load_model(
    target: "Target",
    config: "ConfigLike | None" = None,
    *,
    settings: "ConfigLike | None" = None,
    rating_scale: bool = False,
    storage: "Storage" = None,
    search: str | None = None,
) -> Model:
    """Load a study's winner, or a configuration on a source or on a study's source.

    Parameters
    ----------
    target
        A study as for `run`, or a source as for `load`.
    config
        A name, settings or both. By default a study's winner, or a source's conventional configuration.
    settings
        Changes to that configuration, such as `"VecSim=Cos"`. With several sources, `"Source=NAME"` gives the best
        model of that one. A `config` that names no source is for the first.
    rating_scale
        Give similarities on the scale of the study's ratings, through an increasing map that is fitted on its
        development sets.
    storage
        Where the study's runs are, as for `run`.
    search
        Whose winner. By default that of the search with the best score on the development sets.

    Returns
    -------
    Model
        It gives similarities, neighbours and vectors.

    Examples
    --------
    >>> load_model({"cat": [1, 0], "dog": [4, 3], "sun": [0, 1]}).neighbours("cat", 1)
    [('dog', 0.8)]
    """
    study = as_study(target)
    named = source_in(settings) or source_in(config) if study and study.lists_sources else None
    if study is not None and config is None:
        from dsmopt.store.runs import best_run, load_runs

        name = named and study.source_named(named).name
        runs = [run for run in load_runs(study, storage, search) if not name or run.source == name]
        if not runs:
            raise DsmoptError(f"No search has reached {name} yet. `dsmopt run` continues it.")
        run = best_run(runs)
        study = run.study_for(study)
        model = winner_of(study, run)
    elif search:
        raise DsmoptError("`search` picks a study's winner, so it goes with a study and no configuration.")
    else:
        engine = study.source_named(named).engine if study else _engine_of(target)
        model = configured(engine, baseline_name(engine.source.kind) if config is None else config)
    model = replace(model, config=_changed(model.config, settings, model.engine))
    return _on_rating_scale(model, study) if rating_scale else model


def _on_rating_scale(model: Model, study: "Study | None") -> Model:
    from dsmopt.scoring.scale import scale_of

    if study is None:
        raise DsmoptError("The ratings' scale is fitted on a study's development sets, so name a study, not a source.")
    if (scale := scale_of(model.engine, model.config, study.development)) is None:
        raise DsmoptError(f"{study.label} has no rated pairs among its development sets, so there is no scale to fit.")
    return replace(model, scale=scale)


def load_models(
    targets: "Sequence[Target] | Mapping[str, Target]",
    config: "ConfigLike | None" = None,
    *,
    settings: "ConfigLike | None" = None,
    storage: "Storage" = None,
    search: str | None = None,
) -> dict[str, Model]:
    """Load several sources under one configuration, to compare their `neighbours`.

    Parameters
    ----------
    targets
        Studies or sources, in a list or by name. The first gives the configuration, as in `load_model`. Each of the
        others takes those of its settings that apply to it. A lone study of several sources gives a model of
        each: under the best configuration of any counts for counts, and of any vectors for vectors.
    config, settings, storage, search
        As for `load_model`.

    Returns
    -------
    dict
        The models by name, which for a file is its own, or its path if another has that name.
    """
    if isinstance(targets, Mapping):
        named = dict(targets)
    else:
        given: list[Target] = [targets] if isinstance(targets, str | os.PathLike) else list(targets)
        named = dict(zip(_names(given), given, strict=True))
    if not named:
        raise DsmoptError("Give at least one study or source.")
    first_name, *other_names = named
    study = None if other_names else as_study(named[first_name])
    if study and len(study.sources) > 1 and not (source_in(settings) or source_in(config)):
        return _of_each_source(study, config, settings, storage, search)
    first = load_model(named[first_name], config, settings=settings, storage=storage, search=search)
    models = {first_name: first}
    for name in other_names:
        engine = _engine_of(named[name])
        applying = as_config(None, engine.source).settings(engine.source.kind)
        models[name] = configured(engine, {key: first.settings.get(key, usual) for key, usual in applying.items()})
    return models


def _of_each_source(
    study: "Study", config: "ConfigLike | None", settings: "ConfigLike | None", storage: "Storage", search: str | None
) -> dict[str, Model]:
    """Sources of one kind share a configuration where they can, so that only their data sets them apart."""
    if config is not None:
        each = {str(source.name): configured(source.engine, config) for source in study.sources}
        return {name: replace(one, config=_changed(one.config, settings, one.engine)) for name, one in each.items()}
    from dsmopt.store.runs import best_run, load_runs

    runs, models = best_run(load_runs(study, storage, search)).joint.runs, {}
    for run in runs:
        own = winner_of(study, run)
        leader = best_run([each for each in runs if each.kind == run.kind]).winner or own.config
        shared = leader._replace(Source=own.config.Source)
        chosen = own.config if own.engine.why_not(shared) else shared
        models[run.source] = replace(own, config=_changed(chosen, settings, own.engine))
    return {str(source.name): models[source.name] for source in study.sources if source.name in models}


def _names(targets: "list[Target]") -> list[str]:
    paths = [Path(each if isinstance(each, str | os.PathLike) else "source") for each in targets]
    names = [path.name for path in paths]
    return names if len(set(names)) == len(names) else distinct_names(map(str, paths))


def _engine_of(target: "Target") -> Engine:
    from dsmopt.data.sources.loading import load

    study = as_study(target)
    return study.sources[0].engine if study else Engine(load(cast("SourceLike", target)))
