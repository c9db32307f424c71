"""Fits, on simulated retakes, when an answer is sure and when a picture is unfamiliar."""

import math
from dataclasses import replace

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from edge_tongue.data.cache.crops import Crops, batched
from edge_tongue.data.example import evenly_spaced
from edge_tongue.data.retakes import BY_CAMERA, Retake
from edge_tongue.models.decision import NEVER, Calibration, Familiarity, appearance, blank_share
from edge_tongue.models.network import Network
from edge_tongue.runs.run import Run
from edge_tongue.runtime.intervals import proportion
from edge_tongue.runtime.predictions import NO_CLASS, Predictions

PRECISION = 0.9
"""The least share of sure answers that are right."""
MOST_CONTRADICTIONS = 0.005
"""The share of photos whose retake may get another sure answer than the photo."""
_MARGIN = 1.0  # standard errors
_RETAKES, _MOST_DRAWS = 1200, 4  # in all, and of one photo
_MOST_PHOTOS, _FAMILIAR_PHOTOS = 2000, 200
_TEMPERATURES = torch.logspace(-1.5, 1, 251)


def calibrated(run: Run, fit_temperatures: bool = True) -> Run:
    """``run`` with a calibration for its own camera mode, and one for any camera."""
    run = replace(run, calibration={}, familiarity=None)
    photos = evenly_spaced(run.split("val"), _MOST_PHOTOS)
    draws = range(min(math.ceil(_RETAKES / len(photos)), _MOST_DRAWS))
    plain, calibration = run.predict(run.crops(photos)), {}
    for camera in dict.fromkeys([run.camera, "any"]):
        retaken = [
            run.predict(run.crops(photos, retake=Retake(BY_CAMERA[camera], n))) for n in draws
        ]
        calibration[camera] = _calibration(run, plain, retaken, fit_temperatures)
    return replace(run, calibration=calibration, familiarity=_familiarity(run)).for_camera(
        run.camera
    )


def _calibration(
    run: Run, plain: Predictions, retaken: list[Predictions], fit_temperatures: bool
) -> Calibration:
    scaled = fit_temperatures and isinstance(run.model, Network)
    thresholds, factors = [], []
    for name, before in plain.by_task().items():
        after = np.stack([part.by_task()[name].probabilities for part in (plain, *retaken)])
        logits, truth = (
            torch.from_numpy(after).clamp(min=1e-30).log(),
            torch.from_numpy(before.truth),
        )
        usable = ~logits[1:, :, 0].isnan() & (truth != NO_CLASS)
        factor = 1.0
        if scaled and usable.any():
            factor, _ = fit_temperature(
                logits[1:][usable], truth.expand_as(usable)[usable], int(usable.any(0).sum())
            )
        factors.append(factor)
        thresholds.append(fit_threshold((logits / factor).softmax(2).numpy(), before.truth))
    temperatures = (run.model.temperature * torch.tensor(factors)).tolist() if scaled else None
    return Calibration(thresholds, temperatures)


def fit_temperature(
    logits: Tensor, labels: Tensor, photos: int | None = None
) -> tuple[float, float]:
    """The temperature with the least cross-entropy, and that loss.

    The labels are smoothed by one photo's worth, as in Platt scaling: a small split with no
    mistake in it would otherwise send the temperature to zero, and every probability to 1.
    """
    smoothing = 1 / ((photos or len(labels)) + 2)
    losses = [F.cross_entropy(logits / t, labels, label_smoothing=smoothing) for t in _TEMPERATURES]
    loss, index = torch.stack(losses).min(0)
    return _TEMPERATURES[index].item(), loss.item()


def fit_threshold(probabilities: np.ndarray, truth: np.ndarray) -> float:
    """The lowest probability from which answers are right and consistent enough, or ``NEVER``.

    ``probabilities`` is (1 + retakes, photos, classes): first the photos themselves, and NaN where
    refused. The margin goes by the number of photos, since retakes bring no new people.
    """
    top, answers = np.nan_to_num(probabilities.max(2)), probabilities.argmax(2)
    for threshold in np.arange(0.5, 1, 0.005):
        sure = top > threshold
        judged = sure[1:] & (truth != NO_CLASS)
        if not (photos := judged.any(0).sum()):
            break
        right = (answers[1:] == truth)[judged].mean()
        contradictions = (sure[0] & sure[1:] & (answers[1:] != answers[0])).mean()
        precise = proportion(right * photos, photos, _MARGIN).low >= PRECISION
        if precise and contradictions <= MOST_CONTRADICTIONS / 2:  # half, as a margin
            return round(float(threshold), 3)
    return NEVER


def _familiarity(run: Run) -> Familiarity:
    def measured(split: str) -> tuple[Tensor, Tensor]:
        photos = evenly_spaced(run.split(split), _FAMILIAR_PHOTOS)
        sets: list[Crops] = [run.crops(photos)]
        if unchecked:
            sets.append(run.crops(photos, retake=Retake(BY_CAMERA[run.camera])))
        images = (torch.from_numpy(b).float() for crops in sets for b in batched(crops))
        pairs = [(blank_share(x), appearance(torch.cat([x, x.flip(2)]))) for x in images]
        blank, features = map(torch.cat, zip(*pairs, strict=True))
        return blank, features.double()

    unchecked = not run.preprocessing.locate or run.preprocessing.whole_below
    (blank, train), (val_blank, val) = measured("train"), measured("val")
    most_blank = 0.15 + 1.2 * torch.cat([blank, val_blank]).quantile(0.99).item()
    if not unchecked:
        return Familiarity(most_blank)
    # A Gaussian, with a little shrinkage, which matters when there are few photos.
    variances, axes = torch.linalg.eigh(train.T.cov())
    whitening = axes / (variances.clamp(min=0) + 0.003 * variances.mean() + 1e-8).sqrt()
    distances = ((val - train.mean(0)) @ whitening).square().sum(1).log()
    limit = (distances.mean() + 3 * distances.std().clamp(min=0.3)).exp()
    return Familiarity(most_blank, train.mean(0).tolist(), (whitening / limit.sqrt()).tolist())
