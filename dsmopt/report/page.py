"""The page, and the files beside it."""

from typing import Any


def report_files(contents: Any) -> dict[str, str]:
    return contents.files()


def write_report(*arguments: Any, **options: Any) -> Any:
    import importlib

    return importlib.import_module("dsmopt.api.reporting").write_report(*arguments, **options)
