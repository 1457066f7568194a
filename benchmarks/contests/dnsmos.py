"""DNSMOS, beside speechmos."""

from functools import partial
from typing import Any

import numpy as np

from contests.base import Contest, Work
from ppbench.audio import RATE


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
