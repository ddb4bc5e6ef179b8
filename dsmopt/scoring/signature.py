"""The short text that says how a score was made, and so how to make it again."""

from collections.abc import Collection

from dsmopt import __version__
from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.engine.configs import config_text
from dsmopt.engine.engine import Engine
from dsmopt.model.config import Config
from dsmopt.model.formulas.catalogue import OwnFormula
from dsmopt.model.reduction import needs_basis
from dsmopt.model.texts import Composition
from dsmopt.runtime.caches import digest
from dsmopt.scoring.names import TF_IDF
from dsmopt.scoring.scale import Scale


def signature(
    engine: Engine,
    benchmark: Benchmark,
    config: Config | None,
    unknown: str,
    scale: Scale | None = None,
    sample: Collection[str] = (),
) -> str:
    """Data, benchmark, unknown-word rule, settings and version, such as
    `counts:5be1a0c2|men-test:91f3d7aa|unknown:zero|Cos-PPmi,DimRed=SVD 200|dsmopt:0.3.0`.

    Word lists and formulas of the user's own are named by a digest, where the configuration uses them.
    """
    if config is None:
        return f"{benchmark.name}:{benchmark.fingerprint[:8]}|unknown:{unknown}|{TF_IDF}|dsmopt:{__version__}"
    source, stop_words, svd_words, config = engine.source, engine.stop_words, engine.svd_words, config.effective()
    fields = [
        f"{source.kind}:{source.fingerprint[:8]}",
        f"{benchmark.name}:{benchmark.fingerprint[:8]}",
        f"unknown:{unknown}",
        config_text(config, source.kind),
    ]
    if config.StopW == "true":  # counts that name no language have one fingerprint, whichever list they are given
        fields.append(f"stop:{source.language or 'guessed' if stop_words is None else _digest(stop_words)}")
    if own := [repr(setting.entry) for setting in config.bound() if isinstance(setting, OwnFormula)]:
        fields.append(f"formula:{_digest(own)}")
    if benchmark.holds_texts and Composition.of(config._asdict()).needs_fit and sample:
        fields.append(f"texts:{_digest(sample)}")
    if scale is not None:
        fields.append(f"scale:{_digest([repr(scale)])}")
    if svd_words is not None and needs_basis(config.DimRed):
        fields.append(f"basis:{svd_words if isinstance(svd_words, int) else _digest(svd_words)}")
    return "|".join([*fields, f"dsmopt:{__version__}"])


def _digest(words: Collection[str]) -> str:
    return digest(sorted(set(words)))[:8]
