"""The 35 acoustic features, beside DisVoice."""

import atexit
import json
import subprocess
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from contests.base import Contest, Work
from ppbench import audio
from ppbench.features.acoustic import acoustic_features
from ppbench.features.names import FEATURE_NAMES


class Features(Contest):
    CLIPS, PEER = {"cpu": 4}, "DisVoice"
    TAKES = "the Python of an environment with disvoice"

    def ours(self) -> Work:
        praats = dict.fromkeys(name for name in FEATURE_NAMES if name.startswith("praat_"))
        mock.patch("ppbench.features.acoustic.clinical_features", return_value=praats).start()
        return lambda clips: [acoustic_features(clip)["f0_mean"] for clip in clips]

    def theirs(self) -> Work:
        peer = subprocess.Popen(
            [self.peer_path, "-P", Path(__file__).with_name("disvoice_server.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        atexit.register(peer.kill)

        def mean_f0(clip: audio.Samples) -> Any:
            assert peer.stdin and peer.stdout
            audio.write(self.folder / "clip.wav", clip)
            print(self.folder / "clip.wav", file=peer.stdin, flush=True)
            return json.loads(peer.stdout.readline())

        return lambda clips: [mean_f0(clip) for clip in clips]

    def agreement(self, ours: Any, theirs: Any) -> str:
        return f"mean F0 within {np.abs(np.divide(ours, theirs) - 1).max():.1%}"
