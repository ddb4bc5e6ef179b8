"""The files of built-in benchmarks: bundled, in the folder DSMOPT_DATA, or downloaded once and checked."""

import csv
import hashlib
import os
from pathlib import Path, PurePosixPath

from dsmopt.data.tables.files import open_bytes
from dsmopt.errors import DsmoptError
from dsmopt.runtime.caches import cache_folder

BUNDLED = Path(__file__).parent / "bundled"


def bundled_table(file: str) -> list[dict[str, str]]:
    with (BUNDLED / file).open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t", restval=""))


def locate(name: str, file: str) -> list[Path]:
    """The file of the benchmark `name`, or each file of its folder."""
    if (BUNDLED / file).is_file():
        return [BUNDLED / file]
    own_folder, mirror = os.environ.get("DSMOPT_DATA"), os.environ.get("DSMOPT_DATA_URL")
    paths = []
    for row in bundled_table("files.tsv"):
        if row["file"].startswith(file):
            url = f"{mirror.rstrip('/')}/{row['file']}" if mirror else row["url"]
            if own_folder:
                paths.append(_found_in(Path(own_folder).expanduser(), name, row["file"], row["sha256"], url))
            else:
                paths.append(_downloaded(name, row["file"], row["sha256"], url))
    return paths


def _found_in(folder: Path, name: str, file: str, checksum: str, url: str) -> Path:
    places = [f"{below}{file}" for below in ("", "benchmarks/", "sets/")] + [PurePosixPath(file).name]
    paths = [folder / f"{place}{packed}" for place in places for packed in ("", ".gz", ".xz")]
    path = next(filter(Path.is_file, paths), None)
    if path is None:
        raise DsmoptError(
            f"The benchmark {name} needs the file {file} in {folder} (DSMOPT_DATA). "
            f"Save it there from {url}, or unset DSMOPT_DATA to have it downloaded."
        )
    with open_bytes(path) as stream:
        if hashlib.sha256(stream.read()).hexdigest() != checksum:
            raise DsmoptError(
                f"{path} fails the checksum of the benchmark {name}. Replace it with {url}, or give its path "
                "instead of the name to use it as it is."
            )
    return path


def _downloaded(name: str, file: str, checksum: str, url: str) -> Path:
    import pooch

    path = cache_folder("benchmarks") / file
    try:
        return Path(pooch.retrieve(url, checksum, path.name, path.parent, downloader=pooch.HTTPDownloader(timeout=20)))
    except (OSError, ValueError) as error:
        cause = "the file fails its checksum" if "SHA256" in str(error) else type(error).__name__
        raise DsmoptError(
            f"Could not download the benchmark {name} ({cause}). Save {url} as {path}, "
            f"or set DSMOPT_DATA to a folder that holds {file}."
        ) from None
