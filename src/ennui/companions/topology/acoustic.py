"""The usual acoustic features of speech, as a baseline for the topological ones."""

import librosa
import numpy as np

from ennui.companions.topology.ravdess import RATE

WINDOW, HOP = 512, 160  # 32 ms, every 10 ms
STRETCHES = (0.9, 1.1)
LOWEST_PITCH, HIGHEST_PITCH = 65, 600


def describe(signal: np.ndarray) -> dict[str, np.ndarray]:
    """`mfcc` is 20 coefficients' means and deviations. `voice` adds how the clip unfolds."""
    magnitude = np.abs(librosa.stft(signal, n_fft=WINDOW, hop_length=HOP))
    mel = librosa.feature.melspectrogram(S=magnitude**2, sr=RATE, n_mels=40)
    bands = librosa.power_to_db(mel, top_db=None)
    mfcc = librosa.feature.mfcc(S=bands, n_mfcc=20)

    loudness = librosa.power_to_db(mel.sum(axis=0), top_db=None)
    pitch = librosa.yin(
        signal, fmin=LOWEST_PITCH, fmax=HIGHEST_PITCH, sr=RATE, frame_length=1024, hop_length=HOP
    )
    loud = loudness >= np.median(loudness)  # where the pitch can be trusted
    contours = [
        loudness[None],
        np.log(pitch)[None, loud],
        librosa.feature.spectral_centroid(S=magnitude, sr=RATE),
        np.log(librosa.feature.spectral_flatness(S=magnitude)),
        bands[:13].mean(axis=0, keepdims=True) - bands[13:].mean(axis=0),
    ]
    contrast = librosa.feature.spectral_contrast(S=magnitude, sr=RATE, n_bands=5)
    voice = [
        np.log([len(signal) / RATE]),
        _moments(mfcc[:, loud]),
        _moments(contrast[:, loud]),
        librosa.feature.delta(mfcc).std(axis=1),
        librosa.feature.delta(mfcc, order=2).std(axis=1),
        *(_contour_summary(contour[0]) for contour in contours),
    ]
    return {"mfcc": _moments(mfcc), "voice": np.concatenate(voice)}


def speed_perturbed(signal: np.ndarray) -> np.ndarray:
    """`voice` for the clip played faster and slower, as if by a smaller and a larger speaker."""
    played = (librosa.resample(signal, orig_sr=RATE, target_sr=RATE * n) for n in STRETCHES)
    return np.concatenate([describe(other)["voice"] for other in played])


def _moments(rows: np.ndarray) -> np.ndarray:
    return np.r_[rows.mean(axis=1), rows.std(axis=1)]


def _contour_summary(contour: np.ndarray) -> np.ndarray:
    """A contour's percentiles, its spread, its speed and its median in each fifth of the clip."""
    levels, steps = np.percentile(contour, [10, 25, 50, 75, 90]), np.abs(np.diff(contour))
    outline = [np.median(part) - levels[2] for part in np.array_split(contour, 5)]
    return np.r_[
        levels, levels[3] - levels[1], contour.std(), np.median(steps), steps.mean(), outline
    ]
