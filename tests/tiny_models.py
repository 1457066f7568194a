"""Tiny, randomly initialised checkpoints in their publishers' file formats."""

import json
import re

import numpy as np
import onnx.parser
import tiny_tts
import torch
from speechbrain.lobes.models.ECAPA_TDNN import ECAPA_TDNN
from tokenizers import Tokenizer, models
from transformers import (
    Wav2Vec2Config,
    Wav2Vec2ForCTC,
    Wav2Vec2ForPreTraining,
    WavLMConfig,
    WavLMModel,
    WhisperConfig,
    WhisperForConditionalGeneration,
)

from ppbench.models.catalog import KOKORO_VOICES

WIDTH = 16
_ENCODER = {
    "hidden_size": WIDTH,
    "num_hidden_layers": 9,
    "num_attention_heads": 2,
    "intermediate_size": 32,
    "conv_dim": [8] * 7,
    "num_conv_pos_embeddings": 16,
    "num_conv_pos_embedding_groups": 2,
}
_LARGE = {**_ENCODER, "feat_extract_norm": "layer", "do_stable_layer_norm": True}


def write_all(folder):
    torch.manual_seed(0)
    for name, bands in (("whisper-tiny", 80), ("whisper-base", 80), ("whisper-large-v3", 128)):
        _whisper(folder / name, bands)
    Wav2Vec2ForCTC(Wav2Vec2Config(**_ENCODER | {"num_hidden_layers": 10})).save_pretrained(
        folder / "wav2vec2-base"
    )
    xls_r = Wav2Vec2ForPreTraining(Wav2Vec2Config(**_LARGE, conv_bias=True))
    _save(folder / "xls-r-300m/pytorch_model.bin", _old_weight_norm(xls_r.state_dict()))
    xls_r.config.save_pretrained(folder / "xls-r-300m")
    _save(folder / "wavlm-large/WavLM-Large.pt", wavlm_checkpoint(wavlm()))
    _save(folder / "knnvc-hifigan/prematch_g_02500000.pt", {"generator": hifigan_weights()})
    ecapa = ECAPA_TDNN(
        80, channels=[16] * 4 + [48], attention_channels=8, se_channels=8, lin_neurons=64
    )
    _save(folder / "ecapa-voxceleb/embedding_model.ckpt", ecapa.state_dict())
    tiny_tts.write_speecht5(folder)
    _kokoro(folder)
    return folder


def wavlm():
    torch.manual_seed(1)
    return WavLMModel(WavLMConfig(**_LARGE)).eval()


def wavlm_checkpoint(model):
    """Under Microsoft's names."""
    names = [
        (r"(conv_layers\.\d)\.conv", r"\1.0"),
        (r"(conv_layers\.\d)\.layer_norm", r"\1.2.1"),
        (r"(\.layers\.\d)\.layer_norm", r"\1.self_attn_layer_norm"),
        (r"feature_projection\.layer_norm", "layer_norm"),
        (r"feature_projection\.projection", "post_extract_proj"),
        (r"pos_conv_embed\.conv", "pos_conv.0"),
        (r"attention\.gru_rel_pos_linear", "self_attn.grep_linear"),
        (r"attention\.gru_rel_pos_const", "self_attn.grep_a"),
        (r"attention\.rel_attn_embed", "self_attn.relative_attention_bias"),
        (r"\.attention\.", ".self_attn."),
        (r"feed_forward\.intermediate_dense", "fc1"),
        (r"feed_forward\.output_dense", "fc2"),
        ("masked_spec_embed", "mask_emb"),
    ]
    weights = _old_weight_norm(model.state_dict())
    for ours, theirs in names:
        weights = {re.sub(ours, theirs, key): weight for key, weight in weights.items()}
    cfg = {
        "conv_feature_layers": "[(8,10,5)] + [(8,3,2)] * 4 + [(8,2,2)] * 2",
        "conv_bias": False,
        "extractor_mode": "layer_norm",
        "layer_norm_first": True,
        "encoder_embed_dim": WIDTH,
        "encoder_ffn_embed_dim": 32,
        "encoder_layers": 9,
        "encoder_attention_heads": 2,
        "conv_pos": 16,
        "conv_pos_groups": 2,
        "num_buckets": 320,
        "max_distance": 800,
    }
    return {"cfg": cfg, "model": weights}


def hifigan_weights():
    shapes = {"conv_pre": (32, 8, 7), "conv_post": (1, 2, 7)}
    for stage, kernel in enumerate((20, 16, 4, 4)):
        channels = 16 >> stage
        shapes[f"ups.{stage}"] = (2 * channels, channels, kernel)
        for block, size in enumerate((3, 7, 11)):
            for name in (f"convs{half}.{layer}" for half in (1, 2) for layer in range(3)):
                shapes[f"resblocks.{3 * stage + block}.{name}"] = (channels, channels, size)
    weights = {"lin_pre.weight": torch.randn(8, WIDTH), "lin_pre.bias": torch.zeros(8)}
    for name, shape in shapes.items():
        weights[f"{name}.weight_v"] = torch.randn(shape)
        weights[f"{name}.weight_g"] = torch.full((shape[0], 1, 1), 0.7)
        weights[f"{name}.bias"] = torch.zeros(shape[1 if name.startswith("ups") else 0])
    return weights


def _whisper(folder, bands):
    words = "the sun rose over hill mi casa tiene tres cuartos".split()  # noqa: SIM905
    special = ["endoftext", "startoftranscript", "en", "es", "it", "transcribe", "notimestamps"]
    ids = {word: index for index, word in enumerate([*words, *(f"<|{s}|>" for s in special)])}
    end = ids["<|endoftext|>"]
    config = WhisperConfig(
        vocab_size=len(ids),
        num_mel_bins=bands,
        d_model=WIDTH,
        **{"encoder_layers": 4, "encoder_attention_heads": 1, "encoder_ffn_dim": 16},
        **{"decoder_layers": 1, "decoder_attention_heads": 1, "decoder_ffn_dim": 16},
        **dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id"], end),
        decoder_start_token_id=end + 1,
        max_target_positions=32,
    )
    WhisperForConditionalGeneration(config).save_pretrained(folder)
    Tokenizer(models.WordLevel(ids, "the")).save(str(folder / "tokenizer.json"))
    rules = {
        "eos_token_id": end,
        "decoder_start_token_id": end + 1,
        "begin_suppress_tokens": [end],
        "lang_to_id": {token: ids[token] for token in ("<|en|>", "<|es|>", "<|it|>")},
        "task_to_id": {"transcribe": ids["<|transcribe|>"]},
        "no_timestamps_token_id": ids["<|notimestamps|>"],
    }
    (folder / "generation_config.json").write_text(json.dumps(rules))


def _kokoro(folder):
    """Kokoro's inputs and output: a tone for each phoneme, whose pitch the style moves."""
    graph = """
        <ir_version: 8, opset_import: ["" : 17]>
        tones (int64[1, N] input_ids, float[1, 256] style, float[1] speed) => (float[1, S] waveform)
        <float first = {0}, float last = {6}, float step = {0.004},
         int64[2] column = {-1, 1}, int64[2] row = {1, -1}>
        {
            ids = Cast<to = 1>(input_ids)
            pitch = Reshape(ids, column)
            shift = ReduceMean(style)
            moved = Add(pitch, shift)
            time = Range(first, last, step)
            phase = Mul(moved, time)
            tones = Sin(phase)
            waveform = Reshape(tones, row)
        }
    """
    for name in ("kokoro/onnx", "kokoro-voices/voices"):
        (folder / name).mkdir(parents=True)
    onnx.save(onnx.parser.parse_model(graph), folder / "kokoro/onnx/model.onnx")
    for number, voice in enumerate(KOKORO_VOICES):
        np.full((510, 256), number, "f4").tofile(folder / f"kokoro-voices/voices/{voice}.bin")


def _old_weight_norm(weights):
    return {
        key.replace("parametrizations.weight.original0", "weight_g").replace(
            "parametrizations.weight.original1", "weight_v"
        ): weight
        for key, weight in weights.items()
    }


def _save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    torch.save(content, path)
