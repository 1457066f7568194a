"""kNN-VC's HiFi-GAN, from its release checkpoint, in transformers' layers."""

from collections.abc import Callable
from functools import partial, reduce
from itertools import islice
from operator import iadd
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import conv2d, conv_transpose2d, leaky_relu, pad
from transformers import SpeechT5HifiGan, SpeechT5HifiGanConfig

from ppbench.audio import Samples
from ppbench.errors import PpbenchError
from ppbench.models.compute import for_inference
from ppbench.models.model import Model
from ppbench.models.weights import Weights, load_strictly, read_checkpoint

CHECKPOINT = "prematch_g_02500000.pt"
_UPSAMPLING = {"upsample_rates": [10, 8, 2, 2], "upsample_kernel_sizes": [20, 16, 4, 4]}
_HOP = 320
_FRAMES_AT_ONCE = 500
_CONTEXT_FRAMES = 16
"""More than the generator can see on either side, so chunks join without a seam."""
_GPU_FRAME_STEP = 64
"""cuDNN plans anew for each length that it meets, which takes far longer than the work."""
_TILE, _TILE_CONTEXT = 4000, 60
"""In steps of time. The widest residual block sees just this far on either side."""
_SLOPE, _LAST_SLOPE = 0.1, 0.01


class HifiGan:
    def __init__(self, model: Model, half_precision: bool = False) -> None:
        weights = _folded(read_checkpoint(model.folder / CHECKPOINT).get("generator", {}))
        if not {"lin_pre.weight", "conv_pre.weight"} <= weights.keys():
            raise PpbenchError(f"{model.folder / CHECKPOINT} is not kNN-VC's vocoder.")
        width, features = weights["lin_pre.weight"].shape
        config = {
            **_UPSAMPLING,
            "model_in_dim": width,
            "upsample_initial_channel": len(weights["conv_pre.weight"]),
            "normalize_before": False,
        }
        with torch.device("meta"):
            network = SpeechT5HifiGan(SpeechT5HifiGanConfig.from_dict(config))
            network.lin_pre = torch.nn.Linear(features, width)
        unused = {"mean": torch.zeros(width), "scale": torch.ones(width)}
        load_strictly(network, weights | unused, model.name)
        self._network: Any = for_inference(network, half_precision)
        for layer in network.modules():
            if isinstance(layer, torch.nn.Conv1d | torch.nn.ConvTranspose1d):
                layer.weight.data = _as_image(layer.weight.data)

    @torch.inference_mode()
    def __call__(self, features: NDArray[np.float32]) -> Samples:
        """320 samples for each frame, in chunks so that memory does not grow with the input."""
        projected = self._network.lin_pre(torch.from_numpy(features).to(self._network.mean))
        chunks = []
        for start in range(0, len(projected), _FRAMES_AT_ONCE):
            first = max(0, start - _CONTEXT_FRAMES)
            frames = projected[first : start + _FRAMES_AT_ONCE + _CONTEXT_FRAMES]
            speech = self._generate(frames, 0 if frames.is_cpu else -len(frames) % _GPU_FRAME_STEP)
            chunks.append(speech[(start - first) * _HOP :][: _FRAMES_AT_ONCE * _HOP])
        return torch.cat(chunks).float().cpu().numpy()

    def _generate(self, frames: torch.Tensor, padding: int) -> torch.Tensor:
        network, count = self._network, len(frames)
        padded = pad(frames, (0, 0, 0, padding))

        def apply(layer: Any, hidden: torch.Tensor) -> torch.Tensor:
            convolve: Any = conv_transpose2d if layer.transposed else conv2d
            shape = {"stride": (1, *layer.stride), "dilation": (1, *layer.dilation)}
            output: torch.Tensor = convolve(
                hidden, layer.weight, layer.bias, padding=(0, *layer.padding), **shape
            )
            if padding:  # It stays zero, as the next layer would take it to be.
                output[..., output.shape[-1] // len(padded) * count :].zero_()
            return output

        def residual(block: Any, hidden: torch.Tensor) -> torch.Tensor:
            for first, second in zip(block.convs1, block.convs2, strict=True):
                inner = leaky_relu(apply(first, leaky_relu(hidden, _SLOPE)), _SLOPE, inplace=True)
                hidden = apply(second, inner).add_(hidden)
            return hidden

        def mean_of(blocks: list[Any], hidden: torch.Tensor) -> torch.Tensor:
            outputs = [residual(block, hidden) for block in blocks]
            return torch.div(reduce(iadd, outputs), len(blocks))

        hidden, blocks = apply(network.conv_pre, _as_image(padded.T[None])), iter(network.resblocks)
        for upsampler in network.upsampler:
            hidden = apply(upsampler, leaky_relu(hidden, _SLOPE, inplace=True))
            refine = partial(mean_of, list(islice(blocks, network.num_kernels)))
            hidden = _in_tiles(refine, hidden) if hidden.is_cpu and not padding else refine(hidden)
        speech = apply(network.conv_post, leaky_relu(hidden, _LAST_SLOPE, inplace=True))
        return speech.flatten()[: count * _HOP].tanh()


def _in_tiles(refine: Callable[[torch.Tensor], torch.Tensor], hidden: torch.Tensor) -> torch.Tensor:
    """Each stays in the processor's cache through all of a stage's layers."""
    refined = torch.empty_like(hidden)
    for start in range(0, hidden.shape[-1], _TILE):
        first = max(0, start - _TILE_CONTEXT)
        tile = refine(hidden[..., first : start + _TILE + _TILE_CONTEXT])
        refined[..., start : start + _TILE] = tile[..., start - first :][..., :_TILE]
    return refined


def _as_image(signal: torch.Tensor) -> torch.Tensor:
    """One row high, with its channels last: oneDNN and cuDNN would reorder any other layout."""
    return signal[:, :, None].contiguous(memory_format=torch.channels_last)


def _folded(weights: Weights) -> dict[str, torch.Tensor]:
    """With weight normalisation multiplied out, under transformers' names."""
    folded = {key: w for key, w in weights.items() if not key.endswith(("weight_g", "weight_v"))}
    for key, direction in weights.items():
        if key.endswith("weight_v"):
            length = weights[key.removesuffix("v") + "g"]
            folded[key.removesuffix("_v")] = (
                length * direction / direction.norm(dim=(1, 2), keepdim=True)
            )
    return {key.replace("ups.", "upsampler."): weight for key, weight in folded.items()}
