"""A pretrained model's first layers, in torch. Only this file knows one family from another."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import transformers
from safetensors import safe_open
from torch.nn.functional import gelu

from engine.arrays import Floats
from engine.corpus.corpus import SAMPLE_RATE
from engine.errors import InputError
from engine.features.encoder.weights import HOP, Weights
from engine.features.extra import has_fast_bfloat16

Encode = Callable[[Floats], Floats]
"""Turns n × `HOP` samples into n frames, each centred on its own `HOP` samples."""

_USUAL_LEVELS = 0.02, 0.2  # root mean square, of full scale
_LEAST_LEVEL = 1e-5


def load(weights: Weights, layer: int) -> Encode:
    """Build the model as far as `layer`, and read those layers' weights alone."""
    dtype = torch.bfloat16 if has_fast_bfloat16() else torch.float32
    build = _whisper if weights.config["model_type"] == "whisper" else _waveform_model
    try:
        forward = build(weights, layer, dtype)
    except OSError, MemoryError:
        raise
    except Exception as error:  # torch, transformers and safetensors each have their own
        raise InputError(
            f"{weights.place}: its weights are damaged, or do not fit its config.json"
        ) from error

    def encode(samples: Floats) -> Floats:
        torch.set_num_threads(1)  # each thread has its own count
        with torch.inference_mode():
            frames = forward(samples)[0].float().numpy()
        if not np.isfinite(frames).all():
            raise InputError(f"{weights.place}: gives values that are not numbers")
        return frames

    return encode


def _whisper(weights: Weights, layer: int, dtype: torch.dtype) -> Callable[[Floats], torch.Tensor]:
    from transformers.models.whisper.modeling_whisper import WhisperEncoder

    config = _config(transformers.WhisperConfig, weights, encoder_layers=layer)
    with torch.device("meta"):
        model = WhisperEncoder(config)
    _fill(model, weights, ("model.encoder.", "encoder."), dtype)
    log_mel = transformers.WhisperFeatureExtractor(config.num_mel_bins)

    def forward(samples: Floats) -> torch.Tensor:
        """Do as the model's own `forward`, which takes nothing but 30 s."""
        level = max(float(samples.std()), _LEAST_LEVEL)
        gain = np.float32(np.clip(level, *_USUAL_LEVELS) / level)
        # Whisper centres its first frame on the first sample.
        centred = np.pad(samples[HOP // 2 :] * gain, (0, HOP // 2))
        mel = log_mel(centred, sampling_rate=SAMPLE_RATE, padding="longest", return_tensors="pt")
        hidden = gelu(model.conv2(gelu(model.conv1(mel.input_features.to(dtype))))).mT
        hidden = (hidden + model.embed_positions.weight[: hidden.shape[1]]).contiguous()
        for each in model.layers:
            hidden = each(hidden, None)
        return hidden

    return forward


def _waveform_model(
    weights: Weights, layer: int, dtype: torch.dtype
) -> Callable[[Floats], torch.Tensor]:
    family = weights.config["model_type"]
    kind: Any = transformers.HubertModel if family == "hubert" else transformers.Wav2Vec2Model
    unused = {"mask_time_prob": 0.0, "mask_feature_prob": 0.0}
    if family == "wav2vec2":
        unused["add_adapter"] = False
    config = _config(kind.config_class, weights, num_hidden_layers=layer, **unused)
    with torch.device("meta"):
        model = kind(config)
    if config.do_stable_layer_norm:  # that norm belongs after the last layer
        model.encoder.layer_norm = torch.nn.Identity()
    _fill(model, weights, (f"{family}.", ""), dtype)
    steps = np.cumprod([1, *config.conv_stride[:-1]])
    overhang = max(1 + int((np.array(config.conv_kernel) - 1) @ steps) - HOP, 0)

    def forward(samples: Floats) -> torch.Tensor:
        standard = (samples - samples.mean()) / max(samples.std(), np.float32(_LEAST_LEVEL))
        centred = np.pad(standard, (overhang // 2, overhang - overhang // 2))
        return model(torch.from_numpy(centred)[None].to(dtype)).last_hidden_state

    return forward


def _config(kind: Any, weights: Weights, **changes: object) -> Any:
    """Keep what describes the layers, and nothing that could name code or files to load."""
    known = kind().to_dict().keys() - transformers.PreTrainedConfig().to_dict().keys()
    own = {name: value for name, value in weights.config.items() if name in known}
    return kind(**own | changes, attn_implementation="sdpa")


def _fill(model: Any, weights: Weights, prefixes: tuple[str, ...], dtype: torch.dtype) -> None:
    wanted, tensors = model.state_dict().keys(), {}
    for file in weights.files:
        with safe_open(file, "pt") as stored:
            for key in stored.keys():  # noqa: SIM118 - it cannot be iterated
                name = next((key.removeprefix(p) for p in prefixes if key.startswith(p)), "")
                if name in wanted or name.endswith(("conv.weight_g", "conv.weight_v")):
                    tensors[name] = stored.get_tensor(key).to(dtype, copy=True)
    model.load_state_dict(tensors, assign=True)
    model.eval()
