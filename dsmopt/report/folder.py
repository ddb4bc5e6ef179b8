"""A report's folder, in which only what that study's report wrote is ever replaced."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from dsmopt import __version__
from dsmopt.errors import DsmoptError, listed, warn
from dsmopt.runs.final import result_key
from dsmopt.runtime import caches
from dsmopt.runtime.writing import write_text
from dsmopt.store.runs import Run
from dsmopt.study.study import DEMO, Study

REPORTS = Path("reports")
PAGE = "index.html"
_MANIFEST = ".dsmopt-report.json"
_LOCK = ".dsmopt-report.lock"


class Manifest(BaseModel):
    """Whose report a folder holds, and what was written there."""

    format: int = 1
    study: str
    file: str | None  # the study file, from the folder, so that both can move together
    digest: str = ""  # of what the page shows
    checksums: dict[str, list[str]] = {}  # by file name; two while a file is being replaced


def report_digest(study: Study, runs: Sequence[Run]) -> str:
    """Changes with anything that the page shows. Empty if the ratings have gone."""
    try:
        return caches.digest((__version__, study.label, [(run.storage, result_key(study, run)) for run in runs]))
    except DsmoptError:
        return ""


class ReportFolder:
    def __init__(self, study: Study, path: Path) -> None:
        self.study, self.path, self.page = study, path, path / PAGE

    @classmethod
    def of(cls, study: Study, output: str | os.PathLike[str] | None) -> "ReportFolder":
        """The folder that the user chose, or else the first default one that is this study's or nobody's."""
        if output is not None:
            folder = cls(study, Path(output).expanduser())
            folder._check()
            return folder
        names = (study.name if number == 1 else f"{study.name}-{number}" for number in count(1))
        return next(folder for name in names if not (folder := cls(study, REPORTS / name))._obstacle())

    def shows(self, digest: str) -> bool:
        manifest = self._manifest()
        return bool(digest and manifest and manifest.digest == digest and self.page.is_file())

    def write(self, files: Mapping[str, str], digest: str) -> None:
        """Write each text under its name, and remove what is left of an earlier report.

        Without a digest the report may lack parts, so the earlier one's other files stay.
        """
        self.path.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / _LOCK):  # two searches may finish at once
            self._check()
            manifest = self._manifest()
            earlier = manifest.checksums if manifest else {}
            ours = {name for name in earlier if self._is_unchanged(name, earlier)}
            checksums = {name: [_checksum(text.encode())] for name, text in files.items()}
            kept = [
                name
                for name in files
                if os.path.lexists(self.path / name) and name not in ours and not self._is_unchanged(name, checksums)
            ]
            checksums = {name: checksums[name] for name in files if name not in kept}
            self._record({name: earlier.get(name, []) + checksums.get(name, []) for name in [*ours, *checksums]}, "")
            for name in checksums:
                write_text(self.path / name, files[name])
            for name in ours - set(files):
                if digest:
                    (self.path / name).unlink()
                else:
                    checksums[name] = earlier[name]
            self._record(checksums, digest)
        if kept:
            warn(
                f"Left alone in {self.path}, as the report did not write them or they were edited since: "
                f"{listed(kept)}. The page's own downloads have the present versions."
            )

    def _check(self) -> None:
        if obstacle := self._obstacle():
            raise DsmoptError(f"{obstacle}, so it was left alone. To keep both, choose another folder with --output.")

    def _obstacle(self) -> str | None:
        """Why this study's page cannot go here."""
        if self.path.exists() and not self.path.is_dir():
            return f"{self.path} is a file, not a folder"
        manifest = self._manifest()
        if manifest and not self._is_ours(manifest):
            origin = f" ({os.path.normpath(self.path / manifest.file)})" if manifest.file else ""
            return f"{self.path} holds the report of another study, {manifest.study!r}{origin}"
        if os.path.lexists(self.page) and not (manifest and self._is_unchanged(PAGE, manifest.checksums)):
            return f"{self.page} is not a report, or was edited"
        return None

    def _is_ours(self, manifest: Manifest) -> bool:
        """A study file that is no longer where it was has moved, and is taken to be this one."""
        if manifest.study != self.study.name:
            return False
        if manifest.file is None or not (file := self.path.resolve() / manifest.file).is_file():
            return True
        return self.study.path is not None and file.samefile(self.study.path)

    def _is_unchanged(self, name: str, checksums: Mapping[str, list[str]]) -> bool:
        file = self.path / name
        return file.name == name and file.is_file() and _checksum(file.read_bytes()) in checksums.get(name, [])

    def _manifest(self) -> Manifest | None:
        try:
            return Manifest.model_validate_json((self.path / _MANIFEST).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def _record(self, checksums: dict[str, list[str]], digest: str) -> None:
        file = None
        if self.study.path and self.study.label != DEMO:
            file = str(self.study.path.resolve())
            with suppress(ValueError):  # on another drive
                file = os.path.relpath(file, self.path.resolve())
        manifest = Manifest(study=self.study.name, file=file, digest=digest, checksums=checksums)
        write_text(self.path / _MANIFEST, manifest.model_dump_json())


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
