"""Finding a transformer's files, and refusing those that could run code."""

import hashlib
import json
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dsmopt.errors import DsmoptError

_NEEDED = ["*.json", "*.safetensors", "*.txt", "*.model"]  # settings, weights and the tokeniser's files
_SETTINGS = ["config.json", "tokenizer_config.json"]


def model_folder(name: str | Path) -> Path:
    """A folder as it is, or a model of the Hugging Face Hub, which is downloaded once."""
    if not (find_spec("torch") and find_spec("transformers")):
        raise DsmoptError("A transformer as a source needs two more libraries: pip install torch 'transformers>=5'")
    folder = name if isinstance(name, Path) else _from_hub(name)
    if not (folder / "config.json").is_file():
        raise DsmoptError(f"{name} is not a transformer's folder: it has no config.json.")
    if any("auto_map" in _settings(folder / file) for file in _SETTINGS):
        raise DsmoptError(f"{name} needs code of its own (auto_map), which dsmopt never runs. Choose another model.")
    if not _has_only_safetensors(folder):
        raise DsmoptError(
            f"{name} does not have its weights as safetensors. Other formats are pickles, which can run code, "
            "so dsmopt never reads them. Choose a model with a model.safetensors."
        )
    return folder


def _from_hub(name: str) -> Path:
    from huggingface_hub import snapshot_download

    options = {"allow_patterns": _NEEDED, "ignore_patterns": ["*/*"]}
    with suppress(OSError, ValueError):  # a later version on the Hub must not change a study that has begun
        folder = Path(snapshot_download(name, local_files_only=True, **options))
        if any(folder.glob("*.safetensors")) and any(folder.glob("tokenizer*")):
            return folder
    try:
        return Path(snapshot_download(name, **options))
    except Exception as error:  # the Hub's client has no common class for its errors
        reason = str(error).strip().partition("\n")[0]
        raise DsmoptError(f"{name} is not a folder, and could not be had from the Hugging Face Hub: {reason}") from None


def _settings(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes())) if file.is_file() else {}
    except (ValueError, TypeError) as error:
        raise DsmoptError(f"{file} is damaged: {error}") from None


def _has_only_safetensors(folder: Path) -> bool:
    """Whether there are such weights, and the folder's settings point to no others."""
    named = [*_settings(folder / "model.safetensors.index.json").get("weight_map", {}).values()]
    named.append(_settings(folder / "config.json").get("transformers_weights", "model.safetensors"))
    return any(folder.glob("model.safetensors*")) and all(str(file).endswith(".safetensors") for file in named)


def model_files(folder: Path) -> list[Path]:
    return sorted({file for pattern in _NEEDED for file in folder.glob(pattern) if file.is_file()})


def folder_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for file in model_files(folder):
        with file.open("rb") as stream:
            digest.update(file.name.encode() + hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:16]
