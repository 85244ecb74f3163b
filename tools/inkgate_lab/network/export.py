"""Export the network to ONNX, and check that ONNX Runtime gives PyTorch's answers."""

import io
import warnings

import torch

from inkgate.features.runtime import OnnxModel
from inkgate.features.strokes import Strokes
from inkgate_lab.network.model import GridNetwork
from inkgate_lab.training.export import OPSETS, require_agreement


def export(network: GridNetwork, strokes: Strokes) -> bytes:
    network.eval()
    inputs = {"signals": strokes.signals, "cells": strokes.cells, "shares": strokes.shares}
    tensors, file = tuple(map(torch.from_numpy, inputs.values())), io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            network,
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
