"""Finding a pretrained model's files, in a folder or on the Hugging Face Hub, without torch."""

import hashlib
import json
import math
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

from engine.corpus import cache
from engine.corpus.files import absolute
from engine.damage import DAMAGE
from engine.errors import InputError
from engine.features.extra import require_extra
from engine.features.settings import DEFAULT_ENCODER
from engine.progress import Progress, quiet

HOP = 320
"""Samples from one of an encoder's frames to the next."""

_DEPTHS = {"whisper": "encoder_layers"} | dict.fromkeys(("wav2vec2", "hubert"), "num_hidden_layers")
_BEST_DEPTH = 0.55
_DEEPEST = 1000
_CONFIG, _WHOLE, _INDEX = "config.json", "model.safetensors", "model.safetensors.index.json"

Fetch = Callable[[str], Path | None]
"""Gives one of a model's files by name, or None if it has no such file."""


@dataclass(frozen=True)
class Weights:
    """A model of a known family, all of whose files are on this machine."""

    place: str
    """Its name on the Hub, or its folder's absolute path."""
    config: dict[str, Any]
    files: tuple[Path, ...]

    def digest(self) -> str:
        """Return what tells these weights from any others, wherever they lie."""

        def make() -> str:
            whole = hashlib.sha256()
            for file in self.files:
                with file.open("rb") as stream:
                    whole.update(hashlib.file_digest(stream, "sha256").digest())
            return whole.hexdigest()

        return str(cache.cached_json(["weights", cache.stamps(self.files)], make))


def find(name: str, layer: int | None, *, progress: Progress = quiet) -> tuple[Weights, int]:
    """Return a model, downloaded only if it is not here yet, and the layer to use."""
    weights = at_hand(name)
    if weights is None:
        require_extra(f"{name}: an encoder")
        progress(f"Downloading {name}", 0)
        weights = _gather(name, lambda file: _download(name, file), layer)
    return weights, _layer(name, weights.config, layer)


def at_hand(name: str) -> Weights | None:
    """Return a model that is a folder or was downloaded before. Never uses the network."""
    if (folder := absolute(name)).is_dir():
        return _gather(str(folder), lambda file: _existing(folder / file))
    try:
        from huggingface_hub import try_to_load_from_cache

        def fetch(file: str) -> Path | None:
            found = try_to_load_from_cache(name, file)
            return Path(found) if isinstance(found, str) else None

        return _gather(name, fetch)
    except ImportError, ValueError:  # whatever is wrong, downloading will mend it or say so
        return None


def moved(place: str, digest: str, near: Sequence[Path]) -> Weights | None:
    """Look for a folder's weights under any end of its old path, in or above some folders.

    The path may be another system's.
    """
    names = PureWindowsPath(place).parts[1:]
    tails = [Path(*names[first:]) for first in range(len(names), -1, -1)]
    bases = dict.fromkeys(base for folder in near for base in (folder, *folder.parents))
    for folder in (base / tail for base in bases for tail in tails):
        with suppress(InputError, OSError):
            if folder.is_dir() and (weights := at_hand(str(folder))) and weights.digest() == digest:
                return weights
    return None


def _existing(file: Path) -> Path | None:
    return file if os.path.isfile(file) else None  # noqa: PTH113  # Path's raises on a long name


def _gather(place: str, fetch: Fetch, layer: int | None = None) -> Weights:
    """Check the configuration first, so that a mistake costs no long download."""
    if not (file := fetch(_CONFIG)):
        raise InputError(f"{place}: has no {_CONFIG}, so it is not a Hugging Face model")
    config = _read(file)
    if (family := str(config.get("model_type"))) not in _DEPTHS:
        raise InputError(f"{place}: is a {family[:40]!r} model, not Whisper, wav2vec2 or HuBERT")
    strides = config.get("conv_stride", [HOP])
    are_whole = isinstance(strides, list) and all(isinstance(each, int) for each in strides)
    if not are_whole or math.prod(strides) != HOP:
        raise InputError(f"{place}: does not make 50 frames a second of 16 kHz audio")
    _layer(place, config, layer)
    files = [fetch(_WHOLE)]
    if not files[0] and (index := fetch(_INDEX)):
        named = _read(index).get("weight_map")
        shards = (
            {Path(str(each)).name for each in named.values()} if isinstance(named, dict) else ()
        )
        files = [fetch(shard) for shard in sorted(shards) if shard.endswith(".safetensors")]
    if not files or not all(files):
        raise InputError(
            f"{place}: has no weights as {_WHOLE}; other formats can run code, and are not read"
        )
    return Weights(place, config, tuple(filter(None, files)))


def _read(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except DAMAGE as error:
        raise InputError(f"{file}: is not a JSON object") from error


def _layer(name: str, config: dict[str, Any], layer: int | None) -> int:
    depth = config.get(_DEPTHS[config["model_type"]])
    if not isinstance(depth, int) or not 1 <= depth <= _DEEPEST:
        raise InputError(f"{name}: its {_CONFIG} does not say how many layers it has")
    if layer is not None and layer > depth:
        raise InputError(f"{name}: has layers 1 to {depth}, so encoder_layer cannot be {layer}")
    return layer or round(_BEST_DEPTH * depth)


def _download(name: str, file: str) -> Path | None:
    from huggingface_hub import errors, hf_hub_download

    unknown = f"{name}: is neither a folder nor a model on the Hugging Face Hub"
    try:
        return Path(hf_hub_download(name, file))
    except errors.RemoteEntryNotFoundError:
        return None
    except errors.GatedRepoError as error:
        raise InputError(f"{name}: needs its owner's consent, and then `hf auth login`") from error
    except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
        raise InputError(f"{unknown}, such as {DEFAULT_ENCODER}") from error
    except Exception as error:  # the client lets its HTTP library's errors through
        if isinstance(error, OSError) and error.filename:
            raise
        if isinstance(error.__cause__, errors.HfHubHTTPError):
            status = error.__cause__.response.status_code
            raise InputError(f"{name}: the Hugging Face Hub will not give it ({status})") from error
        raise InputError(
            f"{name}: is not on this machine, and the Hugging Face Hub cannot be reached; "
            "connect once, or name a folder that holds the model"
        ) from error
