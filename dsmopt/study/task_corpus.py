"""A table of labelled or rated texts as its own corpus."""

import hashlib
import json
from pathlib import Path

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.runtime.caches import cache_folder, trim
from dsmopt.runtime.writing import write_text

_CACHED_BYTES = 1 << 30


def texts_file(benchmark: Benchmark) -> Path:
    """Return a file of the set's texts, each once. They are sorted, so that not even their order tells a label."""
    texts = sorted({*benchmark.texts, *benchmark.unlabelled})
    content = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    path = cache_folder("texts") / f"{hashlib.sha256(content.encode()).hexdigest()[:16]}.jsonl"
    if not path.exists():
        write_text(path, content)
        trim(path.parent, _CACHED_BYTES)
    return path
