"""From what a user names, a saved model, a study or a source with a configuration, to a model.

The engine, the readers and the store are imported where they are needed: a saved model answers before they would load.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Number
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, cast

from dsmopt.data.vectors.model_file import is_model_file
from dsmopt.engine.model import Model
from dsmopt.engine.saved import open_model
from dsmopt.errors import DsmoptError, NotApplicableError, listed, warn

if TYPE_CHECKING:
    from dsmopt.data.sources.loading import SourceLike
    from dsmopt.engine.configs import ConfigLike
    from dsmopt.engine.engine import Engine
    from dsmopt.model.config import Config
    from dsmopt.store.database import Storage
    from dsmopt.study.study import Study, StudyLike

Target: TypeAlias = "StudyLike | SourceLike | Model"


def as_study(target: "Target") -> "Study | None":
    """The study that `target` stands for; None if it is a source."""
    if isinstance(target, str | os.PathLike):
        is_study = target == "demo" or Path(target).suffix.lower() == ".toml"
    elif isinstance(target, Mapping):  # vectors may be a mapping too
        sources = [target[key] for key in ("source", "corpus") if key in target]
        is_study = isinstance(target.get("benchmarks"), Mapping) or not all(map(_is_vector, sources))
    else:
        is_study = hasattr(target, "source_named")
    if not is_study:
        return None
    from dsmopt.study.study import open_study

    return open_study(cast("StudyLike", target))


def is_model(target: object) -> bool:
    """Tell whether `target` is a model, or the path of a saved one."""
    if isinstance(target, str | os.PathLike):
        return is_model_file(Path(target).expanduser())
    return isinstance(target, Model)


def _is_vector(value: object) -> bool:
    if isinstance(value, list | tuple):
        return all(isinstance(each, Number) for each in value)
    return getattr(value, "ndim", 0) == 1 and not hasattr(value, "str")  # a Series of texts has `str`


def configured(engine: "Engine", config: "ConfigLike | None", base: "Config | None" = None, name: str = "") -> Model:
    """Return the model of a name, a mapping, or text such as `Cos-PPmi,DimRed=SVD 200`. `base` has what is left out."""
    from dsmopt.data.sources.source import variants_of
    from dsmopt.engine.computed import model_of
    from dsmopt.engine.configs import as_config, config_text

    base = base or as_config(None, engine.source)
    chosen = as_config(config, engine.source, base=base)
    if any(variant.startswith(f"{chosen.Source} layer ") for variant in variants_of(engine.source)):
        chosen = chosen._replace(Source=base.Source)  # a transformer's name alone leaves the layer and pooling
    written = config if isinstance(config, str) else config_text(chosen, engine.source.kind)
    return model_of(engine, chosen, name or written)


def _changed(model: Model, settings: "ConfigLike | None") -> Model:
    return configured(model.engine, settings, model.config, model.name) if _is_given(settings) else model


def _is_given(config: "ConfigLike | None") -> bool:
    return config is not None and not (isinstance(config, str) and not config)


def load_model(
    target: "Target",
    config: "ConfigLike | None" = None,
    *,
    settings: "ConfigLike | None" = None,
    rating_scale: bool = False,
    storage: "Storage" = None,
    search: str | None = None,
) -> Model:
    """Return a saved model, a study's winner, or a configuration on a source or on a study's source.

    Parameters
    ----------
    target
        A saved model's file, a study as for `run`, or a source as for `load`.
    config
        A name, settings or both. By default a study's winner, or a source's conventional configuration. A saved
        model that is given a configuration serves as ready-made vectors.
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
    if hasattr(target, "cut_short"):
        raise DsmoptError("A result holds scores, and no vectors. For its winner, give the study that was run.")
    study = as_study(target)
    if search and not (study and config is None):
        raise DsmoptError("`search` picks a study's winner, so it goes with a study and no configuration.")
    if is_model(target) and config is None and not _is_given(settings):
        model = target if isinstance(target, Model) else open_model(Path(cast(str, target)).expanduser())
    elif study is None:
        model = _changed(configured(_engine_of(target), config), settings)
    else:
        with study.own_names():
            model, study = _of_study(study, config, settings, storage, search)
    model = replace(model, inputs=(*model.inputs, *_paths(target, study)))
    return _on_rating_scale(model, study) if rating_scale else model


def _of_study(
    study: "Study", config: "ConfigLike | None", settings: "ConfigLike | None", storage: "Storage", search: str | None
) -> "tuple[Model, Study]":
    """Return the model, and the study with the sets that it was tuned on."""
    from dsmopt.runs.winner import computed_winner, winner_of
    from dsmopt.store.runs import best_run, load_runs

    named = _source_in(study, config, settings)
    if config is not None:
        return _on_texts_of(study, _changed(configured(study.source_named(named).engine, config), settings)), study
    name = named and study.source_named(named).name
    runs = [run for run in load_runs(study, storage, search) if not name or run.source == name]
    if not runs:
        raise DsmoptError(f"No search has reached {name} yet. `dsmopt run` continues it.")
    run = best_run(runs)
    study = run.study_for(study)
    if _is_given(settings) and settings not in (f"Source={name}", {"Source": name}):
        return _on_texts_of(study, _changed(computed_winner(study, run), settings)), study
    return winner_of(study, run), study


def _source_in(study: "Study", config: "ConfigLike | None", settings: "ConfigLike | None") -> str | None:
    from dsmopt.engine.configs import source_in

    return source_in(settings) or source_in(config) if study.lists_sources else None


def _on_texts_of(study: "Study", model: Model) -> Model:
    """Return the model with the study's texts to fit its own on, if any setting is about texts."""
    from dsmopt.engine.computed import model_of
    from dsmopt.model.parameter import Stage

    is_plain = model.config.before(Stage.TEXT) == model.config
    return model if is_plain else model_of(model.engine, model.config, model.name, study.sample)


def _paths(target: "Target", study: "Study | None") -> list[Path]:
    path = study.path if study else target
    return [Path(path).expanduser().absolute()] if isinstance(path, str | os.PathLike) else []


def _on_rating_scale(model: Model, study: "Study | None") -> Model:
    if model.scale:
        return replace(model, on_rating_scale=True)
    if study is None:
        raise DsmoptError("The ratings' scale is fitted on a study's development sets, so name a study or its winner.")
    from dsmopt.scoring.scale import scale_of

    if (scale := scale_of(model.engine, model.config, study.development)) is None:
        raise DsmoptError(f"{study.label} has no rated pairs among its development sets, so there is no scale to fit.")
    return replace(model, scale=scale, on_rating_scale=True)


def load_models(
    targets: "Sequence[Target] | Mapping[str, Target]",
    config: "ConfigLike | None" = None,
    *,
    settings: "ConfigLike | None" = None,
    storage: "Storage" = None,
    search: str | None = None,
) -> dict[str, Model]:
    """Return the models of several sources under one configuration, to compare their `neighbours`.

    Parameters
    ----------
    targets
        Saved models, studies or sources, in a list or by name. The first gives the configuration, as in `load_model`,
        and the others take it, except that a saved model keeps its own. A lone study of several sources gives a model
        of each: under the best configuration of any counts for counts, and of any vectors for vectors.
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
        given: list[Target] = [targets] if isinstance(targets, str | os.PathLike | Model) else list(targets)
        named = dict(zip(_names(given), given, strict=True))
    if not named:
        raise DsmoptError("Give at least one study or source.")
    first_name, *other_names = named
    study = None if other_names else as_study(named[first_name])
    if study and len(study.sources) > 1 and not _source_in(study, config, settings):
        with study.own_names():
            return _of_each_source(study, config, settings, storage, search)
    first = load_model(named[first_name], config, settings=settings, storage=storage, search=search)
    models, is_configured = {first_name: first}, config is not None or _is_given(settings)
    for name in other_names:
        is_own = is_model(named[name]) and not is_configured
        models[name] = load_model(named[name]) if is_own else _configured_like(first, _engine_of(named[name]), name)
    return models


def _configured_like(first: Model, engine: "Engine", name: str) -> Model:
    """Return the first model's configuration on another source. Vectors take no setting that made vectors of counts."""
    from dsmopt.model.parameter import Stage
    from dsmopt.model.parameters import OFF, PARAMETERS, why_not_on

    settings, kind = first.settings, engine.source.kind
    if not hasattr(engine.source, "variants"):
        settings.pop("Source", None)  # only what a study calls its source
    idle = {key: value for key, value in settings.items() if kind != first.kind and why_not_on(kind, key, value)}
    if (first.kind, kind) == ("counts", "vectors"):
        idle |= {key: value for key, value in settings.items() if PARAMETERS[key].stage_of(value) < Stage.COMPARISON}
    if dropped := [f"{key} {value}" for key, value in settings.items() if key in idle and value != OFF[key]]:
        warn(f"{name} holds {kind}, so it goes without {listed(dropped, len(dropped))}.")
    try:
        return configured(engine, {key: getattr(first.config, key) for key in settings if key not in idle})
    except NotApplicableError as error:
        raise NotApplicableError(f"{name} cannot take the first model's configuration: {error}") from None


def _of_each_source(
    study: "Study", config: "ConfigLike | None", settings: "ConfigLike | None", storage: "Storage", search: str | None
) -> dict[str, Model]:
    """Sources of one kind share a configuration where they can, so that only their data sets them apart."""
    if config is not None:
        return {str(source.name): _changed(configured(source.engine, config), settings) for source in study.sources}
    from dsmopt.runs.winner import computed_winner, winner_of
    from dsmopt.store.runs import best_run, load_runs

    names, models = [source.name for source in study.sources], {}  # their mixture is not among them
    runs = [run for run in best_run(load_runs(study, storage, search)).joint.runs if run.source in names]
    study = runs[0].study_for(study)
    for run in runs:
        leader = best_run([each for each in runs if each.kind == run.kind])
        if leader is not run and leader.winner and run.winner:
            try:
                own = computed_winner(study, run)
                shared = configured(own.engine, leader.winner._replace(Source=run.winner.Source), name=own.name)
            except DsmoptError as error:
                warn(f"{run.source} keeps its own best configuration, as it cannot take the others': {error}")
            else:
                models[run.source] = _changed(shared, settings)
                continue
        is_changed = _is_given(settings)
        models[run.source] = _changed(computed_winner(study, run), settings) if is_changed else winner_of(study, run)
    return {str(source.name): models[source.name] for source in study.sources if source.name in models}


def _names(targets: "list[Target]") -> list[str]:
    paths = [Path(each if isinstance(each, str | os.PathLike) else "source") for each in targets]
    if len(set(names := [path.name for path in paths])) == len(names):
        return names
    from dsmopt.data.benchmarks.benchmark import distinct_names

    return distinct_names(map(str, paths))


def _engine_of(target: "Target") -> "Engine":
    from dsmopt.data.sources.loading import load
    from dsmopt.engine.engine import Engine

    study = as_study(target)
    return study.sources[0].engine if study else Engine(load(cast("SourceLike", target)))
