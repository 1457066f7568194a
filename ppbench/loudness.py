"""Evaluators level what they hear, so that a change of gain cannot pass as privacy."""

import numpy as np
import pyloudnorm

from ppbench.audio import RATE, Samples

EBU_R128_LUFS = -23.0
_METER = pyloudnorm.Meter(RATE)


def at_loudness(samples: Samples, lufs: float = EBU_R128_LUFS) -> Samples:
    """Apply one fixed gain. Digital silence stays as it is."""
    return amplified(samples, gain_to_loudness(samples, lufs))


def gain_to_loudness(samples: Samples, lufs: float = EBU_R128_LUFS) -> float:
    peak = float(np.abs(samples).max(initial=0))
    if peak == 0:
        return 1.0
    # The meter ignores everything under an absolute level, and needs 0.4 s.
    full_scale = samples.astype(np.float64) / peak
    measured = _METER.integrated_loudness(np.resize(full_scale, max(len(samples), RATE // 2)))
    return float(10 ** ((lufs - max(measured, -70.0)) / 20) / peak)


def amplified(samples: Samples, gain: float) -> Samples:
    """In double precision, since the gain of a very faint clip overflows single."""
    return np.multiply(samples, gain, np.empty(len(samples), np.float32), dtype=np.float64)
