"""Views: small Optuna studies that show a run to people. They are made from its blocks, and never read back."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from dsmopt.store.sql import execute, fetch
from dsmopt.store.store import Store
from dsmopt.store.writing import distribution_json, empty_trials, locked_study, time_texts

_FACTS = "dsmopt:facts"


@dataclass(frozen=True)
class Description:
    """What optuna-dashboard shows beside a study's trials. A field left None stays as it is."""

    objective: str | None = None
    attributes: Mapping[str, str] | None = None
    note: str | None = None  # Markdown
    figures: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # Plotly's, by id; these replace all others
    facts: Mapping[str, Any] | None = None  # for `view_facts`


def write_view(store: Store, name: str, trials: pd.DataFrame, parameters: Sequence[str], shown: Description) -> None:
    """Make these a study's trials, in one transaction. The study keeps its id, and so its address in the dashboard.

    The frame's index gives the trials' numbers. It has the columns `score`, `started` and `finished`, and one for each
    of `parameters`. Its other columns become user attributes. A trial without a score is a failed one.
    """
    with store.database.writing() as connection:
        study = locked_study(connection, name)
        ids = _trial_ids(store, connection, study, trials)
        params: list[tuple[Any, ...]] = []
        for parameter in parameters:
            codes, settings = pd.factorize(trials[parameter].astype(str))
            distribution = distribution_json(list(settings))
            params += [(trial, parameter, code, distribution) for trial, code in zip(ids, codes.tolist(), strict=True)]
        scores = zip(ids, trials["score"].tolist(), strict=True)
        others = trials.drop(columns=[*parameters, "score", "started", "finished"])
        attributes = [
            (trial, key, json.dumps(value))
            for key in others
            for trial, value, is_there in zip(ids, others[key].tolist(), others[key].notna(), strict=True)
            if is_there
        ]
        insert = store.database.insert
        insert(connection, "trial_params (trial_id, param_name, param_value, distribution_json)", params)
        insert(connection, "trial_user_attributes (trial_id, key, value_json)", attributes)
        values = [(trial, 0, score, "FINITE") for trial, score in scores if not np.isnan(score)]
        insert(connection, "trial_values (trial_id, objective, value, value_type)", values)
        _forget(connection, study, "system", "%:plot_data:%")
        _describe(connection, study, shown)


def describe_view(store: Store, name: str, shown: Description) -> None:
    with store.database.writing() as connection:
        _describe(connection, locked_study(connection, name), shown)


def view_facts(store: Store) -> dict[str, dict[str, Any]]:
    """For each view, the facts that it was last described with."""
    with store.database.reading() as connection:
        joined = "studies s JOIN study_system_attributes a ON a.study_id = s.study_id"
        found = fetch(connection, f"SELECT s.study_name, a.value_json FROM {joined} WHERE a.key = '{_FACTS}'")
    return {name: json.loads(facts) for name, facts in found}


def _trial_ids(store: Store, connection: sa.Connection, study: int, trials: pd.DataFrame) -> list[int]:
    """Empty trials for the frame's rows. Those at the start that are there already keep their ids."""
    states = np.where(trials["score"].isna(), "FAIL", "COMPLETE").tolist()
    times = time_texts(trials["started"]), time_texts(trials["finished"])
    wanted = list(zip(trials.index.tolist(), states, *times, strict=True))
    query = f"SELECT trial_id, number, state, datetime_complete FROM trials WHERE study_id = {study} ORDER BY trial_id"
    last_kept = kept = 0
    for (trial, *there), (number, state, _, finished) in zip(fetch(connection, query), wanted, strict=False):
        if there[:2] != [number, state] or np.datetime64(there[2], "us") != np.datetime64(finished):
            break
        last_kept, kept = trial, kept + 1
    empty_trials(connection, f"study_id = {study}")
    execute(connection, f"DELETE FROM trials WHERE study_id = {study} AND trial_id > {last_kept}")
    columns = "trials (study_id, number, state, datetime_start, datetime_complete)"
    store.database.insert(connection, columns, [(study, *trial) for trial in wanted[kept:]])
    return [trial for trial, *_ in fetch(connection, query)]


def _forget(connection: sa.Connection, study: int, kind: str, keys: str) -> None:
    execute(connection, f"DELETE FROM study_{kind}_attributes WHERE study_id = {study} AND key LIKE :keys", keys=keys)


def _describe(connection: sa.Connection, study: int, shown: Description) -> None:
    """The keys are those that Optuna and its dashboard read. The tests hold them against both."""
    system: dict[str, Any] = {f"dashboard:plot_data:{key}:0": json.dumps(each) for key, each in shown.figures.items()}
    if shown.objective is not None:
        system["study:metric_names"] = [shown.objective]
    if shown.facts is not None:
        system[_FACTS] = shown.facts
    if shown.note is not None:
        _forget(connection, study, "system", "dashboard:note_str:%")
        system |= {"dashboard:note_ver": 1, "dashboard:note_str:0": shown.note}
    if shown.attributes is not None:
        _forget(connection, study, "user", "%")
    for kind, attributes in (("system", system), ("user", shown.attributes or {})):
        statement = (
            f"INSERT INTO study_{kind}_attributes (study_id, key, value_json) VALUES ({study}, :key, :value) "
            "ON CONFLICT (study_id, key) DO UPDATE SET value_json = excluded.value_json"
        )
        for key, value in attributes.items():
            execute(connection, statement, key=key, value=json.dumps(value))
