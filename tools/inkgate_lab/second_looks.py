"""The device's second look, for trials: each picture is traced again at most once, however often it is tried."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from inkgate.bundle.model import Bundle
from inkgate.features.descriptor import Descriptor
from inkgate.imaging.extract import read_signature
from inkgate.matching.comparison import Comparison, Gallery
from inkgate.matching.second_look import is_narrow, look_again
from inkgate_lab.dataset import Writer
from inkgate_lab.samples import picture


class SecondLooks:
    def __init__(self, bundle: Bundle, levels: Sequence[str], writer: Writer, seed: int) -> None:
        self._bundle, self._levels = bundle, levels
        self._tracings = cache(lambda path, style: read_signature(picture(writer, path, style, seed)).tracings())

    def by_level(
        self, path: Path, style: str, query: Descriptor, gallery: Gallery, first: Comparison
    ) -> dict[str, Comparison]:
        """For the levels at which the first look is narrow."""
        bundle = self._bundle
        [scores] = bundle.panel.scores([first])
        narrow = [level for level in self._levels if is_narrow(scores, bundle.thresholds(level, gallery), gallery)]
        if not narrow:
            return {}
        return dict.fromkeys(narrow, look_again(bundle.describe, query, self._tracings(path, style), gallery))
