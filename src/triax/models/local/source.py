"""Which weights a name stands for, found without loading them."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import constants, hf_hub_download
from huggingface_hub.errors import (
    EntryNotFoundError,
    GatedRepoError,
    HFValidationError,
    LocalEntryNotFoundError,
)

from triax.core.digest import digest
from triax.core.errors import TriaxError, did_you_mean
from triax.store.files import home_expanded

# Weights, configuration and tokenizer; not the logs and results that people keep beside them.
_MODEL_FILES = re.compile(
    r".*\.(safetensors|bin|model|tiktoken|jinja)"
    r"|.*(config|index|token|vocab|merges|tekken|template).*\.(json|txt)"
)
_NOT_CAUSAL = ("ForMaskedLM", "Classification", "ForQuestionAnswering")
_SUGGESTED = ("HuggingFaceTB/SmolLM2-135M-Instruct", "openai-community/gpt2")


@dataclass(frozen=True)
class Source:
    location: str
    """A name on the Hub, or a folder's absolute path."""
    revision: str
    """The Hub's commit, or a digest of the folder's files."""
    on_hub: bool
    stored_dtype: str | None


def find_source(name: str) -> Source:
    on_hub = not (name and os.path.isdir(home_expanded(name)))
    folder = _hub_snapshot(name) if on_hub else home_expanded(name).resolve()
    config = _causal_config(name, folder)
    return Source(
        location=name if on_hub else str(folder),
        revision=folder.name if on_hub else _digest_of_files(folder),
        on_hub=on_hub,
        stored_dtype=config.get("dtype") or config.get("torch_dtype"),
    )


def _hub_snapshot(name: str) -> Path:
    """The cache's folder for the newest commit, or for the last one seen if the Hub is away."""
    try:
        return Path(hf_hub_download(name, "config.json")).parent
    except GatedRepoError as error:
        raise TriaxError(
            f"{name} is gated. Accept its terms on the Hugging Face Hub, and set HF_TOKEN."
        ) from error
    except HFValidationError as error:
        raise TriaxError(f"There is no model folder {name}.{_nearest(name)}") from error
    except OSError as error:
        if isinstance(error, EntryNotFoundError) and not isinstance(error, LocalEntryNotFoundError):
            raise TriaxError(
                f"{name} has no config.json, so transformers cannot run it."
            ) from error
        raise TriaxError(
            f"Cannot find the model {name}: it is not a folder, and the Hugging Face Hub does not "
            f"have it or cannot be reached.{_nearest(name)} For a private model set HF_TOKEN; for "
            "a mirror set HF_ENDPOINT."
        ) from error


def _causal_config(name: str, folder: Path) -> dict[str, Any]:
    if (folder / "adapter_config.json").exists():
        raise TriaxError(f"{name} is an adapter. Merge it into its base model, and name that.")
    try:
        config = json.loads((folder / "config.json").read_bytes())
    except (OSError, ValueError) as error:
        raise TriaxError(
            f"Cannot read config.json in {name} ({error}). Name a folder from `save_pretrained`."
        ) from error
    if not isinstance(config, dict):
        raise TriaxError(f"config.json in {name} is not a model's configuration.")
    architectures = [str(each) for each in config.get("architectures") or ()]
    if config.get("is_encoder_decoder") or any(a.endswith(_NOT_CAUSAL) for a in architectures):
        raise TriaxError(
            f"{name} is not a causal language model ({', '.join(architectures)}), and triax runs "
            "only those. Choose one such as Llama, Qwen or GPT-2."
        )
    return config


def _digest_of_files(folder: Path) -> str:
    """By content: new weights can come under the old name, size and date."""

    def file_digest(path: Path) -> tuple[str, str]:
        with path.open("rb") as file:
            return path.name, hashlib.file_digest(file, "sha256").hexdigest()

    try:
        paths = sorted(p for p in folder.iterdir() if _MODEL_FILES.fullmatch(p.name))
        with ThreadPoolExecutor() as pool:
            return digest(list(pool.map(file_digest, paths)))
    except OSError as error:
        raise TriaxError(f"Cannot read {error.filename}: {error.strerror}.") from error


def _nearest(name: str) -> str:
    return did_you_mean(name, (known for known in _known_models(name) if known != name))


def _known_models(name: str) -> Iterator[str]:
    yield from _SUGGESTED
    for cached in Path(constants.HF_HUB_CACHE).glob("models--*/snapshots"):
        yield cached.parent.name.removeprefix("models--").replace("--", "/")
    if os.path.isdir(Path(name).parent):
        yield from (str(config.parent) for config in Path(name).parent.glob("*/config.json"))
