"""Train the network, resumably, and export it."""

import hashlib
import io
import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim.lr_scheduler import LambdaLR

from inkgate.features.runtime import OnnxModel
from inkgate.features.strokes import Strokes
from inkgate.files import write_whole
from inkgate_lab.dataset import Writer
from inkgate_lab.network.episodes import FORGED, GENUINE, Episodes
from inkgate_lab.network.loss import episode_loss, grids, half_hidden
from inkgate_lab.network.model import GridNetwork
from inkgate_lab.network.muon import Muon
from inkgate_lab.parallel import progress
from inkgate_lab.training.export import OPSETS, require_agreement

BATCHES, EPISODES = 2, 4  # in a step, each on a core of its own; and in a batch
MUON_RATE, ADAM_RATE, WEIGHT_DECAY = 0.014, 3e-3, 0.05
WARM_UP = 100  # steps
CHECKPOINT_EVERY = 250  # steps
SETTLING = 200  # batches
SAMPLES_BY = 1024  # a batch is padded to a multiple: PyTorch prepares its kernels anew for each length


def train_network(writers: Sequence[Writer], steps: int, work: Path) -> bytes:
    """Give the network as ONNX. With the same writers, steps and work folder, it goes on from its checkpoint."""
    work.mkdir(mode=0o700, exist_ok=True)  # it holds people's signatures as ink
    episodes = Episodes(writers, work)
    torch.manual_seed(0)
    network = GridNetwork().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimisers = _optimisers(network)
    schedules = [LambdaLR(each, lambda step: min((step + 1) / WARM_UP, 1 - step / steps)) for each in optimisers]
    parts: tuple[Any, ...] = (network, *optimisers, *schedules)

    roll = hashlib.sha256("".join(writer.digest for writer in writers).encode()).hexdigest()[:12]
    checkpoint = work / f"network-{roll}-{steps}.pt"
    if checkpoint.exists():
        for part, state in zip(parts, torch.load(checkpoint, weights_only=True), strict=True):
            part.load_state_dict(state)
    done = schedules[0].last_epoch
    bar = progress("Training the network", range(done, steps), initial=done, total=steps)
    losses = []
    torch.set_num_threads(1)  # the layers are too small to share out
    with ThreadPoolExecutor(BATCHES) as cores:
        for step in bar:
            rngs = [np.random.default_rng([step, batch]) for batch in range(BATCHES)]
            learn = partial(_learn, network, episodes, _boldness(step / steps))
            batch_losses, gradients = zip(*cores.map(learn, rngs), strict=True)
            for parameter, first, *others in zip(network.parameters(), *gradients, strict=True):
                parameter.grad = torch.empty_like(parameter).copy_(sum(others, first))  # fused Adam needs its layout
            for part in parts[1:]:
                part.step()
            losses.append(np.mean(batch_losses))
            if (step + 1) % CHECKPOINT_EVERY == 0 or step + 1 == steps:
                saved = io.BytesIO()
                torch.save([part.state_dict() for part in parts], saved)
                write_whole(checkpoint, saved.getvalue())
                bar.set_postfix(loss=np.mean(losses[-CHECKPOINT_EVERY:]))
    rng = np.random.default_rng(steps)
    _settle_norms(network, (episodes.draw_undisguised(EPISODES, rng) for _ in range(min(SETTLING, steps))))
    return export(network, episodes.draw_undisguised(1, rng)[0])


def _boldness(done: float) -> float:
    """Of the disguises. Bold ones keep the network from learning its writers; it ends on nearly real signatures."""
    return float(np.interp(done, (0.7, 1), (1.25, 0.5)))


def _learn(
    network: GridNetwork, episodes: Episodes, boldness: float, rng: np.random.Generator
) -> tuple[float, Sequence[Tensor]]:
    """One batch's loss and gradients."""
    described = describe(network, episodes.draw(EPISODES, boldness, rng))
    vectors, weights = (each.unflatten(0, (-1, GENUINE + FORGED)) for each in described)
    loss = episode_loss(vectors, half_hidden(weights, rng), network.threshold)
    return loss.item(), torch.autograd.grad(loss, list(network.parameters()))


def describe(network: GridNetwork, signatures: Sequence[Strokes]) -> tuple[Tensor, Tensor]:
    """Vectors and weights for every cell of each."""
    columns = (
        np.concatenate([each.signals for each in signatures]),
        np.concatenate([each.cells + number * len(each.ink) for number, each in enumerate(signatures)]),
        np.concatenate([each.shares for each in signatures]),
    )
    spare = -len(columns[0]) % SAMPLES_BY
    padded = (np.concatenate([column, np.zeros_like(column, shape=(spare, *column.shape[1:]))]) for column in columns)
    ink = torch.from_numpy(np.array([each.ink for each in signatures]))
    return grids(ink, *network(*map(torch.from_numpy, padded), len(signatures)))


@torch.no_grad()
def _settle_norms(network: GridNetwork, batches: Iterable[Sequence[Strokes]]) -> None:
    """Training leaves them the statistics of its last few disguises, which costs a quarter of a point."""
    for norm in network.modules():
        if isinstance(norm, torch.nn.BatchNorm2d):
            norm.reset_running_stats()
            norm.momentum = None  # a plain mean
    for batch in batches:
        describe(network, batch)


def _optimisers(network: GridNetwork) -> list[torch.optim.Optimizer]:
    """Muon for the hidden kernels: in a thousand steps it gains a point of EER on AdamW."""
    kernels = [each for each in network.parameters() if each.ndim > 1 and each is not network.head.weight]
    rest = [
        {"params": [network.head.weight], "weight_decay": WEIGHT_DECAY},
        {"params": [each for each in network.parameters() if each.ndim == 1], "weight_decay": 0},
    ]
    return [Muon(kernels, MUON_RATE, WEIGHT_DECAY), torch.optim.AdamW(rest, ADAM_RATE, fused=True)]


def export(network: GridNetwork, strokes: Strokes) -> bytes:
    network.eval()
    inputs = {"signals": strokes.signals, "cells": strokes.cells, "shares": strokes.shares}
    tensors, file = tuple(map(torch.from_numpy, inputs.values())), io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            _OneSignature(network).eval(),
            tensors,
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            dynamic_axes={name: {0: "samples"} for name in inputs},
            opset_version=OPSETS[""],
            dynamo=False,
        )
    with torch.no_grad():
        for exported, original in zip(OnnxModel(file.getvalue())(*inputs.values()), network(*tensors), strict=True):
            require_agreement("network", exported.reshape(-1, 1), original.numpy().reshape(-1, 1))
    return file.getvalue()


class _OneSignature(torch.nn.Module):
    """The exporter would make an input of the number of signatures."""

    def __init__(self, network: GridNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, signals: Tensor, cells: Tensor, shares: Tensor) -> Any:
        return self.network(signals, cells, shares)
