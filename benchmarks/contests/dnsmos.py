"""DNSMOS, beside speechmos."""

from functools import partial
from typing import Any

import numpy as np

from contests.base import Contest, Work
from ppbench.audio import RATE, Samples


class Dnsmos(Contest):
    CLIPS, PEER = {"cpu": 12}, "speechmos"

    def ours(self) -> Work:
        from ppbench.models.dnsmos import Dnsmos

        rate = Dnsmos()
        return lambda clips: [rate(clip) for clip in clips]

    def theirs(self) -> Work:
        import onnxruntime
        from speechmos import dnsmos

        one_thread = onnxruntime.SessionOptions()
        one_thread.intra_op_num_threads = 1
        onnxruntime.InferenceSession = partial(
            onnxruntime.InferenceSession, sess_options=one_thread
        )
        return lambda clips: [dnsmos.run(clip.clip(-1, 1), RATE)["ovrl_mos"] for clip in clips]

    def agreement(self, ours: Any, theirs: Any) -> str:
        return f"scores within {np.abs(np.subtract(ours, theirs)).max():.3f}"


class DnsmosOnWindows(Dnsmos):
    """As an evaluation rates them: several clips in a row."""

    CLIPS, CLIPS_A_WINDOW = {"cpu": 24}, 4

    def clips(self) -> list[Samples]:
        clips, size = super().clips(), self.CLIPS_A_WINDOW
        return [np.concatenate(clips[start : start + size]) for start in range(0, len(clips), size)]
