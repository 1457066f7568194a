"""The encoders whose features kNN-VC can match on."""

import numpy as np
from numpy.typing import NDArray

from ppbench.clip import Clip
from ppbench.models.model import Model
from ppbench.models.wav2vec2 import Wav2Vec2
from ppbench.models.wavlm import WavLM


class WavLMFeatures:
    def __init__(self, encoder: Model, block: int) -> None:
        self.encode = WavLM(encoder, block)

    def __call__(self, clip: Clip) -> NDArray[np.float32]:
        return self.encode(clip.samples)


class Wav2Vec2Features:
    def __init__(self, encoder: Model, block: int, centred: bool = True) -> None:
        """In early blocks, the utterance's mean holds much of the speaker and the room."""
        self.encode, self.centred = Wav2Vec2(encoder, block), centred

    def __call__(self, clip: Clip) -> NDArray[np.float32]:
        features = self.encode(clip.samples)
        return np.asarray(features - features.mean(axis=0)) if self.centred else features
