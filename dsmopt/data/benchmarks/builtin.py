"""The benchmarks known by name, and where their files come from."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import normalize

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.errors import DsmoptError

BASE_URL = (
    "https://raw.githubusercontent.com/doboandras/dsm-parameter-analysis/af5346dcfdc9107d7bb7f83470bdbd53699a82dd/input"
)
_BUNDLED = Path(__file__).parent / "bundled"
_MEN = "Bruni, Tran and Baroni 2014 (CC BY 2.0)"
_SIMVERB = "Gerz, Vulić, Hill, Reichart and Korhonen 2016"
_TOEFL = "Dobó 2019, after Landauer and Dumais 1997"


@dataclass(frozen=True)
class Builtin:
    size: int
    language: str
    credit: str
    file: str
    kind: str = "pairs"


BENCHMARKS = {
    "men": Builtin(3000, "en", _MEN, "men.tsv"),
    "men-dev1": Builtin(1000, "en", _MEN, "MENDatasetDevPart1.txt"),
    "men-dev2": Builtin(1000, "en", _MEN, "MENDatasetDevPart2.txt"),
    "men-test": Builtin(1000, "en", _MEN, "MENDatasetTest.txt"),
    "men-full": Builtin(3000, "en", _MEN, "MENDatasetFull.txt"),
    "simlex-999": Builtin(999, "en", "Hill, Reichart and Korhonen 2015", "simLex999Dataset.txt"),
    "wordsim-353": Builtin(353, "en", "Finkelstein et al. 2002", "wordSim353Dataset.txt"),
    "simverb-3500": Builtin(3500, "en", _SIMVERB, "SimVerb-3500.txt"),
    "simverb-dev": Builtin(500, "en", _SIMVERB, "SimVerb-500-dev.txt"),
    "simverb-test": Builtin(3000, "en", _SIMVERB, "SimVerb-3000-test.txt"),
    "rg-65": Builtin(65, "en", "Rubenstein and Goodenough 1965", "rubensteinGoodenoughDataset.txt"),
    "mc-28": Builtin(28, "en", "Miller and Charles 1991; Resnik 1995", "millerCharles28Dataset.txt"),
    "wordsim-353-es": Builtin(352, "es", "Hassan and Mihalcea 2009", "wordSim353DatasetEs.txt"),
    "moldovan-es": Builtin(370, "es", "Moldovan, Ferré, Demestre and Sánchez-Casas 2015", "moldovanDatasetEs.txt"),
    "rg-65-es": Builtin(65, "es", "Camacho-Collados, Pilehvar and Navigli 2015", "rubensteinGoodenoughDatasetEs.txt"),
    "simlex-999-es": Builtin(941, "es", "After Hill et al. 2015; translators uncredited", "simLex999DatasetEs.txt"),
    "toefl-hu": Builtin(80, "hu", _TOEFL, "TOEFLDatasetHu.txt", "questions"),
    "toefl-hu-1": Builtin(40, "hu", _TOEFL, "TOEFLDatasetPart1Hu.txt", "questions"),
    "toefl-hu-2": Builtin(40, "hu", _TOEFL, "TOEFLDatasetPart2Hu.txt", "questions"),
    "rg-65-hu": Builtin(65, "hu", "Dobó 2019, after Rubenstein and Goodenough", "rubensteinGoodenoughDatasetHu.txt"),
}


def canonical_name(text: str) -> str | None:
    """The built-in name that `text` spells, whatever its case and hyphens."""
    return {name.replace("-", ""): name for name in BENCHMARKS}.get(re.sub("[-_ ]", "", text.lower()))


def locate(name: str) -> Path:
    """The benchmark's file: bundled, in the folder DSMOPT_DATA, or else downloaded once into the user's cache."""
    file = BENCHMARKS[name].file
    if (_BUNDLED / file).exists():
        return _BUNDLED / file

    import pooch

    checksum = dict(map(str.split, _bundled_lines("checksums.txt")))[file]
    url = f"{(os.environ.get('DSMOPT_DATA_URL') or BASE_URL).rstrip('/')}/{file}"
    if own_folder := os.environ.get("DSMOPT_DATA"):
        folder = Path(own_folder).expanduser()
        path = next(
            (
                path
                for path in (folder / file, folder / "benchmarks" / file, folder / "sets/pairs/simverb" / file)
                if path.is_file()
            ),
            None,
        )
        if path is None:
            raise DsmoptError(
                f"The benchmark {name} needs the file {file} in {folder} (DSMOPT_DATA). "
                f"Save it there from {url}, or unset DSMOPT_DATA to have it downloaded."
            )
        if pooch.file_hash(str(path)) != checksum:
            raise DsmoptError(
                f"{path} fails the checksum of the benchmark {name}. Replace it with {url}, or give its path "
                "instead of the name to use it as it is."
            )
        return path

    cache = Path(pooch.os_cache("dsmopt")) / "benchmarks"
    try:
        return Path(pooch.retrieve(url, checksum, fname=file, path=cache, downloader=pooch.HTTPDownloader(timeout=20)))
    except (OSError, ValueError) as error:
        cause = "the file fails its checksum" if "SHA256" in str(error) else type(error).__name__
        raise DsmoptError(
            f"Could not download the benchmark {name} ({cause}). Save {url} as {cache / file}, "
            f"or set DSMOPT_DATA to a folder that holds {file}."
        ) from None


def repaired(benchmark: Benchmark) -> Benchmark:
    """A built-in benchmark with the spelling that its file has lost. Ratings and order never change."""
    if benchmark.name == "simlex-999-es":  # its UTF-8 was read as Windows-1250 and saved again
        spellings = {word: word.encode("cp1250").decode() for word in benchmark.words}
    elif benchmark.name == "wordsim-353-es":
        accented = " ".join(_bundled_lines("spanish-accents.txt")).split()
        spellings = {normalize("NFD", word).encode("ascii", "ignore").decode(): word for word in accented}
    else:
        return benchmark
    return replace(
        benchmark, items=tuple(tuple(spellings.get(word, word) for word in item) for item in benchmark.items)
    )


def _bundled_lines(file: str) -> list[str]:
    return [line for line in (_BUNDLED / file).read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
