"""Finding a transformer's files, and refusing those that could run code."""

import hashlib
import json
import shlex
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

from dsmopt.errors import DsmoptError

_NEEDED = ["*.json", "*.safetensors", "*.txt", "*.model"]  # settings, weights and the tokeniser's files
_SETTINGS = ["config.json", "tokenizer_config.json"]


def require_extra() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        command = shlex.join(["pip", "install", _requirement("transformers")])
        raise DsmoptError(f"A transformer as a source needs PyTorch and Transformers. Install them with: {command}")


def _requirement(extra: str) -> str:
    """This project with an extra, from where it was installed."""
    origin: dict[str, Any] = {}
    with suppress(PackageNotFoundError):
        origin = json.loads(distribution("dsmopt").read_text("direct_url.json") or "{}")
    if "vcs_info" in origin:
        return f"dsmopt[{extra}] @ {origin['vcs_info']['vcs']}+{origin['url']}"
    if (checkout := Path(__file__).parents[3]).joinpath("pyproject.toml").is_file():
        return f"{checkout}[{extra}]"
    url = urlparse(origin.get("url", "file:PATH-OF-DSMOPT"))
    return f"{url2pathname(url.path)}[{extra}]" if url.scheme == "file" else f"dsmopt[{extra}] @ {origin['url']}"


def model_folder(name: str | Path) -> Path:
    """A folder as it is, or a model of the Hugging Face Hub, which is downloaded once."""
    require_extra()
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
