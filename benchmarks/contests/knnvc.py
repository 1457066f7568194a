"""Full-size kNN-VC, beside the reference, on the same random weights."""

import json
import sys
from types import SimpleNamespace
from typing import Any
from unittest import mock

import numpy as np
import torch

from contests.base import Contest, Work
from ppbench.audio import Samples
from ppbench.clip import Clip, Voice
from ppbench.models.compute import device
from ppbench.models.model import Model

BLOCK, NEIGHBOURS = 6, 4
TARGET_FRAMES = 15_000
"""Five minutes of one voice."""
WAVLM_LARGE = {
    "extractor_mode": "layer_norm",
    "encoder_layers": BLOCK,
    "encoder_embed_dim": 1024,
    "encoder_ffn_embed_dim": 4096,
    "encoder_attention_heads": 16,
    "layer_norm_first": True,
    "relative_position_embedding": True,
    "gru_rel_pos": True,
    "max_distance": 800,
}


class KnnVc(Contest):
    CLIPS, PEER = {"cpu": 6, "cuda": 150}, "the reference kNN-VC"
    TAKES = "a checkout of bshall/knn-vc"

    def prepare(self) -> None:
        encoder, vocoder, _ = self._reference()
        weights = {"cfg": vars(encoder.cfg), "model": encoder.state_dict()}
        torch.save(weights, self.folder / "WavLM-Large.pt")
        torch.save({"generator": vocoder.state_dict()}, self.folder / "prematch_g_02500000.pt")

    def ours(self) -> Work:
        import knnvc

        from ppbench.models.wavlm import WavLM

        model = Model("random", self.folder, "")
        encode = WavLM(model, BLOCK)
        system = knnvc.KnnVc(NEIGHBOURS, "free", vocoder=model, half_precision=True)
        system.use_targets([Voice(None, lambda: [{"samples": [], "features": _target_frames()}])])

        def convert(samples: Samples) -> Samples:
            rng, analyses = np.random.default_rng(0), {"features": encode(samples)}
            return system.anonymize(Clip(samples, "en", rng, analyses=analyses))

        return lambda clips: [convert(clip) for clip in clips]

    def theirs(self) -> Work:
        encoder, vocoder, sizes = self._reference()
        from matcher import KNeighborsVC

        vocoder.remove_weight_norm()
        system = KNeighborsVC(encoder.to(device()), vocoder.to(device()), sizes, device())
        target = torch.from_numpy(_target_frames()).to(device())

        def convert(samples: Samples) -> Any:
            features = system.get_features(torch.from_numpy(samples))
            return system.match(features, target, topk=NEIGHBOURS, tgt_loudness_db=None).numpy()

        return lambda clips: [convert(clip) for clip in clips]

    def agreement(self, ours: Any, theirs: Any) -> str:
        errors = [np.std(a[: len(b)] - b) / np.std(b) for a, b in zip(ours, theirs, strict=True)]
        return f"relative error {np.median(errors):.0e} (median), {max(errors):.0e} (worst)"

    def _reference(self) -> tuple[Any, Any, Any]:
        sys.path.insert(0, str(self.peer_path))
        sys.modules["torchaudio.sox_effects"] = mock.Mock()  # Gone from torchaudio, and unused.
        from hifigan.models import Generator
        from wavlm.WavLM import WavLM, WavLMConfig

        torch.manual_seed(0)
        config = self.peer_path / "hifigan/config_v1_wavlm.json"
        sizes = SimpleNamespace(**json.loads(config.read_bytes()))
        encoder, vocoder = WavLM(WavLMConfig(WAVLM_LARGE)), Generator(sizes)
        for name, weight in vocoder.named_parameters():
            if name.endswith("weight_g"):  # As initialised, it would ignore its input.
                weight.data.fill_(0.9)
        return encoder, vocoder, sizes


def _target_frames() -> Any:
    return np.random.default_rng(0).normal(size=(TARGET_FRAMES, 1024)).astype(np.float32)
