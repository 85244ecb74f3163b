"""The loss, taken through the elastic distance itself.

`distances` is `inkgate.matching.elastic` in PyTorch, for its gradients; a test holds the two equal.
"""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from inkgate.features.descriptor import LEARNED, LEARNED_POSITIONS
from inkgate.features.grid import FAINTEST_CELL
from inkgate_lab.network.episodes import GENUINE

SHARPNESS = 28.0
SPREAD_WEIGHT = 0.55
STRANGER_MARGIN = 0.35  # a stranger must lie this much farther off than a forger, in log distance
IMPOSTOR_WEIGHT = 4.0  # against a genuine signature on the wrong side of the threshold
HOPELESS = 0.05  # bounds what one mistake costs: some forgeries are perfect, and could only be learned by heart
HALVED, DIMMED = 0.4, 0.1  # the share of episodes that are judged on half the width, and what the rest then weighs
ENROLMENTS = torch.tensor([[other for other in range(GENUINE) if other != left_out] for left_out in range(GENUINE)])


def grids(ink: Tensor, looks: Tensor, attention: Tensor) -> tuple[Tensor, Tensor]:
    """Vectors and weights for every cell; cells without ink weigh nothing."""
    weights = (ink.sqrt() * attention + 1e-9) * (ink >= FAINTEST_CELL)
    positions = torch.from_numpy(LEARNED_POSITIONS).expand(len(looks), -1, -1)
    vectors = torch.cat([functional.normalize(looks, dim=2) * 0.5**0.5, positions], dim=2)
    return vectors, weights / weights.sum(dim=1, keepdim=True)


def half_hidden(weights: Tensor, rng: np.random.Generator) -> Tensor:
    """Judge some episodes on a part, so that no one telling stroke settles a writer whom the network knows well."""
    half, episodes = LEARNED.columns // 2, (len(weights), 1, 1)
    column = np.arange(weights.shape[2]) % LEARNED.columns - rng.integers(-half // 2, 3 * half // 2, episodes)
    shown = ((column >= 0) & (column < half)) | (rng.random(episodes) >= HALVED)
    return functional.normalize(weights * torch.from_numpy(np.where(shown, 1, DIMMED)).float(), p=1, dim=2)


def distances(vectors: Tensor, weights: Tensor) -> Tensor:
    """(signatures, ENROLMENTS, 3): the patchwork, nearest and mean distance. The genuine signatures come first."""
    owner, cell = weights.nonzero(as_tuple=True)
    inked = vectors.flatten(0, 1).index_select(0, owner * vectors.shape[1] + cell)
    shares = functional.one_hot(owner, len(vectors)) * weights[owner, cell, None]  # (cells, signatures)
    starts = [0, *owner.bincount().cumsum(0).tolist()]
    costs = _cheapest(inked, inked, starts[: GENUINE + 1])
    forward, enrolled = (costs @ shares).T, slice(starts[GENUINE])
    backward = _cheapest(inked[enrolled], inked, starts[GENUINE:]) @ shares[enrolled, :GENUINE]
    both = ((forward + torch.cat([forward[:GENUINE].T, backward])) / 2)[:, ENROLMENTS]
    return torch.stack([(costs[ENROLMENTS].amin(dim=1) @ shares).T, both.amin(dim=2), both.mean(dim=2)], dim=2)


def _cheapest(cells: Tensor, inked: Tensor, starts: list[int]) -> Tensor:
    """(signatures, cells): what each cell costs in each of the signatures that lie between `starts` in `inked`."""
    with torch.no_grad():
        squares, partners = inked.square().sum(dim=1), []
        for start, end in pairwise(starts):
            pairs = torch.addmm(squares[start:end], cells, inked[start:end].T, alpha=-2)
            partners.append(start + pairs.numpy().argmin(axis=1))  # numpy's argmin is several times quicker
    matched = inked.index_select(0, torch.from_numpy(np.concatenate(partners))).view(-1, *cells.shape)
    return (matched - cells).square().sum(dim=2)


def episode_loss(vectors: Tensor, weights: Tensor, threshold: Tensor) -> Tensor:
    """Inputs are (episodes, signatures, ...). Every genuine signature should lie nearer than every impostor."""
    # Each episode borrows a stranger from the next.
    vectors, weights = (torch.cat([each, each[:, :1].roll(1, 0)], dim=1) for each in (vectors, weights))
    far = (torch.stack([distances(*episode) for episode in zip(vectors, weights, strict=True)]) + 1e-4).log().mean(3)
    genuine = far[:, :GENUINE].diagonal(dim1=1, dim2=2)
    impostors = torch.cat([far[:, GENUINE:-1], far[:, -1:] - STRANGER_MARGIN], dim=1).flatten(1)
    # One threshold must serve all writers, once each one's own spread is allowed for.
    allowed = threshold + SPREAD_WEIGHT * genuine.mean(dim=1, keepdim=True)
    return (
        _penalty(impostors[:, None] - genuine[..., None])
        + _penalty(allowed - genuine)
        + IMPOSTOR_WEIGHT * _penalty(impostors - allowed)
    )


def _penalty(margins: Tensor) -> Tensor:
    return -(torch.sigmoid(SHARPNESS * margins) + HOPELESS).log().mean()
