"""Train a paper's network with PyTorch, and export it. It is ONNX Runtime that then runs it."""

import io
import warnings

import numpy as np
import torch
from torch import nn

from inkgate.arrays import Floats, Integers
from inkgate.features.runtime import OnnxModel
from inkgate_lab.parallel import progress
from inkgate_lab.training.export import OPSETS, require_agreement


def fit(network: nn.Module, inputs: Floats, labels: Integers, epochs: int, batch: int, rate: float = 1e-3) -> None:
    """Adam on the cross entropy, with every class weighed alike."""
    rows, classes = torch.from_numpy(inputs), torch.from_numpy(labels.astype(np.int64))
    loss = nn.CrossEntropyLoss(weight=1 / classes.bincount().clamp(min=1))
    network.to(memory_format=torch.channels_last)
    optimiser = torch.optim.Adam(network.parameters(), rate, fused=True)
    for _ in progress("Training the network", range(epochs), leave=False):
        for chosen in torch.randperm(len(rows)).split(batch):
            optimiser.zero_grad()
            loss(network(rows[chosen].float()), classes[chosen]).backward()
            optimiser.step()
    network.eval()


def export(network: nn.Module, inputs: Floats) -> bytes:
    """For a batch of any size. It is checked on a few of `inputs`."""
    rows, file = torch.from_numpy(inputs[:4]).float(), io.BytesIO()
    # The exporter warns of its successor, and of batch sizes in any GRU; the check below uses another size.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            (rows[:1],),
            file,  # type: ignore[arg-type]
            input_names=["input"],
            output_names=["output"],
            dynamic_axes={"input": {0: "batch"}, "output": {0: "batch"}},
            opset_version=OPSETS[""],
            dynamo=False,
        )
    [exported] = OnnxModel(file.getvalue())(rows.numpy())
    require_agreement("network", exported.reshape(-1, 1), network(rows).detach().numpy().reshape(-1, 1))
    return file.getvalue()


class Network:
    def __init__(self, onnx: bytes) -> None:
        self.onnx = onnx
        self._model = OnnxModel(onnx)

    def __call__(self, inputs: Floats) -> Floats:
        return self._model(inputs.astype(np.float32))[0]

    def log_odds(self, inputs: Floats) -> Floats:
        """That a signature is genuine, from the two outputs for genuine and forged."""
        return self(inputs) @ (1, -1)
