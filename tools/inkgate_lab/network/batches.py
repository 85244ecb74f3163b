"""Run the network on several episodes at once."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from inkgate.features.strokes import Strokes
from inkgate_lab.network.episodes import FORGED, GENUINE, Episodes
from inkgate_lab.network.loss import episode_loss, grids, half_hidden
from inkgate_lab.network.model import WIDTH, GridNetwork

EPISODES = 4  # in a batch
SAMPLES_BY = 1024  # a batch is padded to a multiple: PyTorch prepares its kernels anew for each length
SHAKE = 0.4  # the deviation of each finding's gain, from one episode to the next: no one finding may be relied on
BFLOAT = bool(torch.cpu.get_capabilities().get("avx512_bf16"))  # a third quicker where it is not emulated


def learn(
    network: GridNetwork, episodes: Episodes, boldness: float, rng: np.random.Generator
) -> tuple[float, Sequence[Tensor]]:
    """One batch's loss and gradients."""
    signatures, each_episode = episodes.draw(EPISODES, boldness, rng), GENUINE + FORGED
    gains = rng.normal(1, SHAKE, (len(signatures) // each_episode, WIDTH)).repeat(each_episode, axis=0)
    with torch.autocast("cpu", torch.bfloat16, enabled=BFLOAT):
        described = describe(network, signatures, torch.from_numpy(gains).float())
    vectors, weights = (each.unflatten(0, (-1, each_episode)) for each in described)
    loss = episode_loss(vectors, half_hidden(weights, rng), network.threshold)
    return loss.item(), torch.autograd.grad(loss, list(network.parameters()))


def describe(network: GridNetwork, signatures: Sequence[Strokes], gains: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """Vectors and weights for every cell of each."""
    columns = (
        np.concatenate([each.signals for each in signatures]),
        np.concatenate([each.cells + number * len(each.ink) for number, each in enumerate(signatures)]),
        np.concatenate([each.shares for each in signatures]),
    )
    spare = -len(columns[0]) % SAMPLES_BY
    padded = (np.concatenate([column, np.zeros_like(column, shape=(spare, *column.shape[1:]))]) for column in columns)
    ink = torch.from_numpy(np.array([each.ink for each in signatures]))
    gains = torch.ones(len(signatures), WIDTH) if gains is None else gains
    return grids(ink, *network(*map(torch.from_numpy, padded), gains))
