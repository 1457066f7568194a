"""McAdams, beside VoicePrivacy's B2."""

import runpy
import sys
from typing import Any
from unittest import mock

import numpy as np

from contests.base import Contest, Work
from ppbench.audio import RATE

COEFFICIENT = 0.7


class McAdams(Contest):
    CLIPS, PEER = {"cpu": 40}, "VoicePrivacy's B2"
    TAKES = "a checkout of Voice-Privacy-Challenge-2024"

    def ours(self) -> Work:
        from mcadams import warp

        return lambda clips: [warp(clip.astype(float), COEFFICIENT) for clip in clips]

    def theirs(self) -> Work:
        script = self.peer_path / "anonymization/modules/mcadams/anonymise_dir_mcadams_rand_seed.py"
        sys.modules["utils"] = mock.Mock()  # Its Kaldi helpers are not used here.
        warp = runpy.run_path(str(script))["anonym_v2"]
        return lambda clips: [warp(RATE, clip, mcadams=COEFFICIENT) for clip in clips]

    def agreement(self, ours: Any, theirs: Any) -> str:
        alike = [
            np.corrcoef(a[: len(b)], b[: len(a)])[0, 1] for a, b in zip(ours, theirs, strict=True)
        ]
        return f"waveforms correlate at {np.median(alike):.3f} (median)"
