"""A small convolutional network: canvas → a look and an attention for each cell of the learned grid."""

from torch import Tensor, nn

from inkgate.features.canvas import PLANES

WIDTH = 48  # channels
LOOK = 32  # numbers that describe a cell


def _layer(before: int, after: int, *, halve: bool = False) -> nn.Module:
    convolution = nn.Conv2d(before, after, 4 if halve else 3, stride=2 if halve else 1, padding=1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class GridNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(_layer(PLANES, 32, halve=True), _layer(32, WIDTH, halve=True))
        self.blocks = nn.ModuleList(_layer(WIDTH, WIDTH) for _ in range(3))
        self.context = nn.Sequential(nn.AvgPool2d(2), _layer(WIDTH, 64), _layer(64, WIDTH), nn.Upsample(scale_factor=2))
        self.head = nn.Conv2d(WIDTH, LOOK + 1, 1)

    def forward(self, canvases: Tensor) -> tuple[Tensor, Tensor]:
        """(signatures, cells, LOOK) and (signatures, cells)."""
        features = self.stem(canvases)
        for block in (self.blocks[0], self.context, self.blocks[1], self.blocks[2]):
            features = features + block(features)
        cells = self.head(features).flatten(2).transpose(1, 2)
        return cells[..., :LOOK], cells[..., LOOK].sigmoid()
