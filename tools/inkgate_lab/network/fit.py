"""Train the network, resumably."""

import hashlib
import io
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.optim.lr_scheduler import LambdaLR

from inkgate.features.strokes import Strokes
from inkgate.files import write_whole
from inkgate_lab.dataset import Writer
from inkgate_lab.network.batches import EPISODES, describe, learn
from inkgate_lab.network.episodes import Episodes
from inkgate_lab.network.export import export
from inkgate_lab.network.model import GridNetwork
from inkgate_lab.network.muon import Muon
from inkgate_lab.parallel import progress

BATCHES = 2  # in a step, each on a core of its own
MUON_RATE, ADAM_RATE, WEIGHT_DECAY = 0.014, 3e-3, 0.05
WARM_UP = 100  # steps
CHECKPOINT_EVERY = 250  # steps
SETTLING = 200  # batches


def train_network(writers: Sequence[Writer], steps: int, work: Path) -> bytes:
    """Give the network as ONNX. With the same writers, steps and work folder, it goes on from its checkpoint."""
    work.mkdir(mode=0o700, exist_ok=True)  # it holds people's signatures as ink
    episodes, training = Episodes(writers, work), _Training(steps)
    roll = hashlib.sha256("".join(writer.digest for writer in writers).encode()).hexdigest()[:12]
    checkpoint = work / f"network-{roll}-{steps}.pt"
    if checkpoint.exists():
        training.resume(checkpoint)
    bar = progress("Training the network", range(training.done, steps), initial=training.done, total=steps)
    losses = []
    torch.set_num_threads(1)  # the layers are too small to share out
    with ThreadPoolExecutor(BATCHES) as cores:
        for _ in bar:
            losses.append(training.step(episodes, cores))
            if training.done % CHECKPOINT_EVERY == 0 or training.done == steps:
                training.save(checkpoint)
                bar.set_postfix(loss=np.mean(losses[-CHECKPOINT_EVERY:]))
    rng = np.random.default_rng(steps)
    _settle_norms(training.network, (episodes.draw_undisguised(EPISODES, rng) for _ in range(min(SETTLING, steps))))
    return export(training.network, episodes.draw_undisguised(1, rng)[0])


class _Training:
    """All that a checkpoint holds."""

    def __init__(self, steps: int) -> None:
        torch.manual_seed(0)
        self.network = GridNetwork().to(memory_format=torch.channels_last)
        self._steps = steps
        optimisers = _optimisers(self.network)
        schedules = [LambdaLR(each, lambda step: min((step + 1) / WARM_UP, 1 - step / steps)) for each in optimisers]
        self._steppers: list[Any] = [*optimisers, *schedules]

    @property
    def done(self) -> int:
        return int(self._steppers[-1].last_epoch)

    def step(self, episodes: Episodes, cores: Executor) -> float:
        """Gives the loss."""
        rngs = [np.random.default_rng([self.done, batch]) for batch in range(BATCHES)]
        learned = cores.map(partial(learn, self.network, episodes, _boldness(self.done / self._steps)), rngs)
        losses, gradients = zip(*learned, strict=True)
        for parameter, first, *others in zip(self.network.parameters(), *gradients, strict=True):
            parameter.grad = torch.empty_like(parameter).copy_(sum(others, first))  # fused Adam needs its layout
        for stepper in self._steppers:
            stepper.step()
        return float(np.mean(losses))

    def save(self, checkpoint: Path) -> None:
        saved = io.BytesIO()
        torch.save([part.state_dict() for part in (self.network, *self._steppers)], saved)
        write_whole(checkpoint, saved.getvalue())

    def resume(self, checkpoint: Path) -> None:
        for part, state in zip((self.network, *self._steppers), torch.load(checkpoint, weights_only=True), strict=True):
            part.load_state_dict(state)


def _boldness(done: float) -> float:
    """Of the disguises. Bold ones keep the network from learning its writers; it ends on nearly real signatures."""
    return float(np.interp(done, (0.7, 1), (1.25, 0.5)))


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
