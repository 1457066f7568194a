"""Source-filter voices whose F0, formants and glottal pulse are known exactly."""

import numpy as np
from scipy.signal import lfilter

RATE = 16_000
FORMANTS = (700, 1200, 2600, 3500, 4500)


def pulse(period, open_quotient=0.6):
    """One cycle of Rosenberg's flow, ending at the closure."""
    opening, closing = 0.7 * open_quotient, 0.3 * open_quotient
    phase = np.arange(period) / period - (1 - open_quotient)
    rise = 0.5 * (1 - np.cos(np.pi * np.maximum(phase, 0) / opening))
    return np.where(phase < opening, rise, np.cos(np.pi / 2 * (phase - opening) / closing))


def through_tract(flow, formants=FORMANTS):
    speech = np.diff(flow, prepend=0)
    for frequency in formants:
        radius = np.exp(-np.pi * (80 + frequency / 40) / RATE)
        poles = [1, -2 * radius * np.cos(2 * np.pi * frequency / RATE), radius**2]
        speech = lfilter([sum(poles)], poles, speech)
    return (0.5 * speech / np.abs(speech).max()).astype(np.float32)


def vowel(f0=100, seconds=1.0, open_quotient=0.6, formants=FORMANTS):
    period = round(RATE / f0)
    flow = np.resize(pulse(period, open_quotient), round(seconds * RATE))
    return through_tract(flow, formants)


def perturbed_vowel(periods, amplitudes):
    """Pulses of one shape, so that only their spacing and height vary."""
    excitation = np.zeros(periods.sum())
    excitation[np.cumsum(periods) - periods] = amplitudes
    return through_tract(np.convolve(excitation, pulse(128))[: len(excitation)])


def noise(seconds, level, seed=0):
    samples = np.random.default_rng(seed).normal(0, level, round(seconds * RATE))
    return samples.astype(np.float32)


def phrase(gaps, voiced_s=0.3, f0=125):
    """Vowels separated by near-silent gaps of these lengths, with voice at both ends."""
    parts = [vowel(f0, voiced_s)]
    for gap in gaps:
        parts += [np.zeros(round(gap * RATE), np.float32), vowel(f0, voiced_s)]
    samples = np.concatenate(parts)
    return samples + noise(len(samples) / RATE, 1e-4)
