"""A view's parameters as the dashboard's charts can show them. The store keeps every setting as it is."""

from typing import Any

from dsmopt.model.parameters import PARAMETERS
from dsmopt.store.runs import family_of

_MOST_LABELS = 12


def make_readable(detail: dict[str, Any]) -> None:
    """Change a study as the dashboard sends it: long lists go by family, and a parameter with one setting goes.

    Each trial keeps its settings as attributes, and the card Best Trial keeps them as they are.
    """
    best_first = sorted(detail["trials"], key=lambda trial: trial.get("values", [-float("inf")]), reverse=True)
    seen: dict[str, dict[str, None]] = {}
    for trial in best_first:
        for parameter in trial["params"]:
            seen.setdefault(parameter["name"], {})[parameter["param_external_value"]] = None
    axes = {name: _axis(name, list(settings)) for name, settings in seen.items() if len(settings) > 1}
    for trial in detail["trials"]:
        settings = {parameter["name"]: parameter["param_external_value"] for parameter in trial["params"]}
        trial["params"] = [axes[name][setting] for name, setting in settings.items() if name in axes]
        kept = {parameter["name"] for parameter in trial["params"]}
        trial["user_attrs"] += [{"key": name, "value": settings[name]} for name in settings if name not in kept]
    space = [{key: next(iter(axis.values()))[key] for key in ("name", "distribution")} for axis in axes.values()]
    detail["union_search_space"] = detail["intersection_search_space"] = space


def _axis(name: str, settings: list[str]) -> dict[str, dict[str, Any]]:
    """Return for each setting, given best first, the parameter that the dashboard is to draw."""
    labels = settings
    if len(settings) > _MOST_LABELS and name in PARAMETERS:
        families = [family_of(name, each) for each in settings]
        if 1 < len(set(families)) < len(settings):
            name, labels = f"{name} family", families
    leading = list(dict.fromkeys(labels))[:_MOST_LABELS]
    labels = [label if label in leading else "other" for label in labels]
    choices = sorted(set(labels))
    listed = {"type": "CategoricalDistribution", "choices": [{"pytype": str(str), "value": each} for each in choices]}
    return {
        setting: {
            "name": name,
            "param_internal_value": choices.index(label),
            "param_external_value": label,
            "param_external_pytyp": str(str),
            "distribution": listed,
        }
        for setting, label in zip(settings, labels, strict=True)
    }
