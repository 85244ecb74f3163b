"""The loss, taken through the elastic distance itself.

`distances` is `inkgate.matching.elastic` in PyTorch, for its gradients; a test holds the two equal.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from inkgate.features.descriptor import LEARNED, LEARNED_POSITIONS
from inkgate.features.grid import FAINTEST_CELL
from inkgate_lab.network.episodes import GENUINE

SHARPNESS = 13.0
SPREAD_WEIGHT = 0.55
STRANGER_MARGIN = 0.35  # a stranger must lie this much farther off than a forger, in log distance
HALVED, DIMMED = 0.4, 0.1  # the share of episodes that are judged on half the width, and what the rest then weighs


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


def distances(vectors: Tensor, weights: Tensor, references: Tensor) -> Tensor:
    """(signatures, 3): patchwork, nearest and mean distance from each to its row of `references`."""
    owner, cell = weights.nonzero(as_tuple=True)
    inked = vectors.flatten(0, 1).index_select(0, owner * vectors.shape[1] + cell)
    shares = functional.one_hot(owner, len(vectors)) * weights[owner, cell, None]  # (cells, signatures)
    with torch.no_grad():
        partners = []
        for signature in range(len(vectors)):
            own = (owner == signature).nonzero()[:, 0]
            pairs = torch.addmm(inked[own].square().sum(dim=1), inked, inked[own].T, alpha=-2)
            partners.append(own[pairs.numpy().argmin(axis=1)])  # numpy's argmin is several times quicker
    matched = inked.index_select(0, torch.cat(partners)).view(len(vectors), *inked.shape)
    costs = (matched - inked).square().sum(dim=2)  # (signatures, cells)
    one_way = costs @ shares
    both = ((one_way + one_way.T) / 2).gather(1, references)
    patchwork = costs.T.gather(1, references[owner]).amin(dim=1) @ shares
    return torch.stack([patchwork, both.amin(dim=1), both.mean(dim=1)], dim=1)


def episode_loss(vectors: Tensor, weights: Tensor) -> Tensor:
    """Inputs are (episodes, signatures, ...). Every genuine signature should lie nearer than every impostor."""
    # Each episode borrows a stranger from the next.
    vectors, weights = (torch.cat([each, each[:, :1].roll(1, 0)], dim=1) for each in (vectors, weights))
    others = [[other for other in range(GENUINE) if other != own % GENUINE] for own in range(vectors.shape[1])]
    far = torch.stack([distances(*episode, torch.tensor(others)) for episode in zip(vectors, weights, strict=True)])
    far = (far + 1e-4).log().mean(dim=2)
    far = torch.cat([far[:, :-1], far[:, -1:] - STRANGER_MARGIN], dim=1)
    within = far[:, :GENUINE, None] - far[:, None, GENUINE:]
    # One threshold must serve all writers, once each one's own spread is allowed for.
    far = far - SPREAD_WEIGHT * far[:, :GENUINE].mean(dim=1, keepdim=True)
    across = far[:, :GENUINE].reshape(-1, 1) - far[:, GENUINE:].reshape(1, -1)
    return functional.softplus(SHARPNESS * within).mean() + 2 * functional.softplus(SHARPNESS * across).mean()
