"""Configurations in every form that users write them. All public functions read them here."""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, TypeAlias, cast

from dsmopt.data.sources.source import Source
from dsmopt.engine.recommended import missing_from_recommended, recommended
from dsmopt.errors import DsmoptError, warn
from dsmopt.model.config import NAMED, RECOMMENDED, Config, baseline_name, configuration_name, resolve
from dsmopt.model.parameters import OFF, VECTOR_PARAMETERS

if TYPE_CHECKING:
    import pandas as pd

ConfigLike: TypeAlias = "str | Mapping[str, object] | Config | pd.Series | pd.DataFrame"
ConfigsLike: TypeAlias = "ConfigLike | Iterable[ConfigLike]"

# Our own tables have these columns beside the settings, so that any of their rows can be evaluated again.
_RESULT_COLUMN = re.compile(
    r"(known_|whole_)?(pearson|spearman|h|accuracy|precision|auc|score|items|covered)(_known|_whole)?"
    r"|signature|search|seed|phase|group|reason|rank|[PSHA]"
)


def as_config(given: "ConfigLike | None", source: Source, *, base: Config | None = None) -> Config:
    """From a name, text such as `Cos,VecNorm=L1`, a mapping or a table's row. `base` has what they leave out."""
    base = base or resolve(baseline_name(source.kind), source.kind)
    if given is None:
        return base
    if isinstance(given, str):
        name, settings = _name_and_settings(given)
        return _changed(_named(name, source) if name else base, settings, source.kind)
    return _changed(base, _as_mapping(given), source.kind)


def source_in(given: "ConfigLike | None") -> str | None:
    """The setting of Source, if the configuration has one. It is read before there is a source to read the rest for."""
    written = _name_and_settings(given)[1] if isinstance(given, str) else _as_mapping({} if given is None else given)
    setting = resolve(written, "counts").Source
    return None if setting == OFF["Source"] else setting


def _as_mapping(given: "ConfigLike") -> "Mapping[str, object] | Config":
    if hasattr(given, "columns"):
        if len(given) != 1:
            raise DsmoptError(f"One configuration is needed here, but the table has {len(given):,} rows.")
        return _rows(given)[0]
    if hasattr(given, "to_frame"):
        return _rows(cast("pd.Series", given).to_frame().T)[0]
    return cast("Mapping[str, object] | Config", given)


def each_config(given: "ConfigsLike | None") -> "list[ConfigLike]":
    """The configurations one by one, still as they were written."""
    if given is None:
        return []
    if hasattr(given, "columns"):
        return list(_rows(given))
    is_one = isinstance(given, str | Mapping | Config) or hasattr(given, "to_frame") or not isinstance(given, Iterable)
    return [given] if is_one else list(given)


def config_text(config: Config, kind: str) -> str:
    """The conventional configuration's name, then the settings that differ from it: `Cos-PPmi,DimRed=SVD 200`."""
    base = baseline_name(kind)
    choices = zip(Config._fields, config, resolve(base, kind), strict=True)
    return ",".join([base, *(f"{name}={setting}" for name, setting, usual in choices if setting != usual)])


def _rows(frame: "pd.DataFrame") -> list[dict[str, object]]:
    columns = [name for name in frame.columns if not _RESULT_COLUMN.fullmatch(str(name))]
    rows = frame[columns].to_numpy(dtype=object, na_value=None).tolist()
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _named(name: str, source: Source) -> Config:
    if name.casefold() == RECOMMENDED.casefold():
        if missing := missing_from_recommended(source):
            warn(missing)
        return recommended(source)
    written = NAMED[configuration_name(name)].items()
    dropped = [key for key, setting in written if key not in VECTOR_PARAMETERS and setting != OFF[key]]
    if dropped and source.kind == "vectors":
        warn(f"On word vectors, {name} is without its settings of {', '.join(dropped)}, which need counts.")
    return resolve(name, source.kind)


def _changed(base: Config, settings: "Mapping[str, object] | Config", kind: str) -> Config:
    config = resolve(settings, kind, base=base)
    if not isinstance(settings, Config) and config.Weight not in (base.Weight, used := config.effective().Weight):
        warn(f"VecSim {config.VecSim} is defined with the weights {used}, so it cannot take another Weight.")
    return config


def _name_and_settings(text: str) -> tuple[str, dict[str, str]]:
    parts = [part.strip() for part in re.split(r",(?!\d)", text) if part.strip()]  # but not a decimal comma
    name = parts.pop(0) if parts and "=" not in parts[0] else ""
    if malformed := [part for part in parts if "=" not in part]:
        raise DsmoptError(f"Write a setting as PARAMETER=SETTING, such as 'DimRed=SVD 200', not {malformed[0]!r}.")
    pairs = (part.partition("=") for part in parts)
    return name, {parameter.strip(): setting.strip() for parameter, _, setting in pairs}
