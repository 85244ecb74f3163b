"""A small network: strokes → a look and an attention for each cell of the learned grid.

It reads along the centre line, sums what it finds in each cell, and only then looks at the cells around. Drawing
the line as a picture first, for convolutions to read, takes ten times the training and still errs more.
"""

from typing import Any

import numpy as np
import torch
from scipy.sparse import csc_array
from torch import Tensor, autograd, nn

from inkgate.features.strokes import COLUMNS, ROWS, SIGNALS

WIDTH = 48  # channels of a sample, and of a cell
LOOK = 32  # numbers that describe a cell


def _layer(before: int, after: int, kernel: tuple[int, int] = (3, 3), spacing: int = 1) -> nn.Module:
    padding = (kernel[0] // 2, spacing * (kernel[1] // 2))
    convolution = nn.Conv2d(before, after, kernel, padding=padding, dilation=(1, spacing), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class GridNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.near = _layer(SIGNALS, WIDTH, (1, 5))
        self.farther = nn.ModuleList(_layer(WIDTH, WIDTH, (1, 3), spacing) for spacing in (3, 8))
        self.mix = _layer(WIDTH, WIDTH, (1, 1))
        self.gate = nn.Sequential(nn.Linear(WIDTH, 32), nn.ReLU(), nn.Linear(32, WIDTH), nn.Sigmoid())
        self.summed = nn.BatchNorm2d(WIDTH)
        self.around = _layer(WIDTH, WIDTH)
        self.context = nn.Sequential(nn.AvgPool2d(2), _layer(WIDTH, 64), _layer(64, WIDTH), nn.Upsample(scale_factor=2))
        self.head = nn.Conv2d(WIDTH, LOOK + 1, 1)
        self.threshold = nn.Parameter(torch.tensor([-1.1]))  # in log distance; only the loss uses it

    def forward(
        self, signals: Tensor, cells: Tensor, shares: Tensor, gains: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """(signatures, cells, LOOK) and (signatures, cells).

        In training, several come end to end with their cells numbered on, and each with a row of WIDTH `gains`.
        """
        signatures = 1 if gains is None else len(gains)
        # As a picture one pixel high: both PyTorch and ONNX Runtime are quickest in two dimensions.
        line = self.near(signals[None, None].permute(0, 3, 1, 2))
        for block in self.farther:
            line = line + block(line)
        found = self.mix(line).permute(0, 2, 3, 1).flatten(0, 2).float()
        sums = _sum_by_cell(found, cells, shares, signatures * ROWS * COLUMNS).view(signatures, -1, WIDTH)
        # What the line is like all over tells the pen, and so which findings to trust.
        overall = sums.mean(dim=1, keepdim=True)
        trust = self.gate(2 * overall / (overall.mean(dim=2, keepdim=True) + 1e-6) - 2)
        sums = sums * (trust if gains is None else trust * gains[:, None])
        grid = self.summed(sums.view(signatures, ROWS, COLUMNS, WIDTH).permute(0, 3, 1, 2))
        for block in (self.around, self.context):
            grid = grid + block(grid)
        described = self.head(grid).float().flatten(2).transpose(1, 2)
        return described[..., :LOOK], described[..., LOOK].sigmoid()


def _sum_by_cell(found: Tensor, cells: Tensor, shares: Tensor, count: int) -> Tensor:
    """(samples, WIDTH) → (count, WIDTH). A sparse product needs no fourfold copy to train, but cannot be exported."""
    sums: Tensor
    if torch.onnx.is_in_onnx_export():
        rows = found[:, None] * shares[..., None]
        sums = _ScatterRows.apply(torch.zeros(count, WIDTH), cells[..., None], rows)
    else:
        starts = np.arange(0, cells.numel() + 1, cells.shape[1])
        sparse = csc_array((shares.numpy().ravel(), cells.numpy().ravel(), starts), (count, len(found)))
        sums = _Product.apply(sparse, found)
    return sums


class _Product(autograd.Function):
    @staticmethod
    def forward(context: Any, sparse: csc_array, dense: Tensor) -> Tensor:
        context.sparse = sparse
        return torch.from_numpy(sparse @ dense.detach().numpy())

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, torch.from_numpy(context.sparse.T @ gradients[0].contiguous().numpy())


class _ScatterRows(autograd.Function):
    @staticmethod
    def forward(context: Any, empty: Tensor, cells: Tensor, rows: Tensor) -> Tensor:
        return empty.index_add(0, cells.flatten(), rows.flatten(0, 1))

    @staticmethod
    def symbolic(graph: Any, *inputs: Any) -> Any:
        return graph.op("ScatterND", *inputs, reduction_s="add")
