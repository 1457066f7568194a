"""The steps that run an attacker's encoder in a worker."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ppbench.audio import Samples
from ppbench.clip import Example
from ppbench.engine.code import Code
from ppbench.engine.step import Scratch
from ppbench.engine.values import Ref
from ppbench.errors import PpbenchError
from ppbench.loudness import amplified, at_loudness, gain_to_loudness
from ppbench.plugins.handover import make_clip


class Encode:
    def __init__(self, code: Code, arguments: Mapping[str, Any], trained: Ref | None) -> None:
        self._encoder = code.load()(**arguments)
        if trained:
            self._encoder.restore(trained.load()["state"])

    def __call__(self, audio: Ref, language: str) -> dict[str, Any]:
        views = self._encoder.embed(
            make_clip(at_loudness(audio.load()), language, None, audio.digest)
        )
        if not all(np.isfinite(view).all() for view in views.values()):
            raise PpbenchError("the attacker's features hold NaN.")
        return {name: np.atleast_2d(np.asarray(view, np.float32)) for name, view in views.items()}


def gain(audio: Ref) -> float:
    """Measured once: in every epoch, it would take longer than the training."""
    return gain_to_loudness(audio.load())


def train(
    code: Code,
    arguments: Mapping[str, Any],
    pools: Sequence[Sequence[tuple[Ref, Ref, int]]],
    scratch: Scratch,
) -> dict[str, Any]:
    """Returns the encoder's `state`, and its `validation_eer` on pool speakers that it held out."""
    examples = [
        [Example(partial(_example, audio, gain.load()), who) for audio, gain, who in pool]
        for pool in pools
    ]
    state, validation_eer = code.load()(**arguments).train(examples, scratch.path)
    return {"state": state, "validation_eer": validation_eer}


def _example(audio: Ref, gain: float) -> dict[str, Samples]:
    return {"samples": amplified(audio.load(), gain)}
