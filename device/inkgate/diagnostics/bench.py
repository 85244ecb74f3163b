"""Time each stage of a verification, and the whole, on one core and a throw-away store."""

import platform
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnxruntime
from threadpoolctl import threadpool_limits

from inkgate.arrays import Grey
from inkgate.bundle.selftest import run_self_test
from inkgate.imaging.extract import extract_ink
from inkgate.matching.comparison import Gallery
from inkgate.matching.voters import VOTERS
from inkgate.store.home import Store
from inkgate.synthetic import SyntheticSigner
from inkgate.verifier import Verifier

REFERENCES = 5
RUNS = 200
WHOLE = "whole verification"


class Stopwatch:
    def __init__(self) -> None:
        self.laps: dict[str, list[float]] = defaultdict(list)
        self.start()

    def start(self) -> None:
        self._since = time.perf_counter()

    def lap(self, stage: str, picture: object = None) -> None:
        self.laps[stage].append(1000 * (time.perf_counter() - self._since))
        self.start()


def run_bench(pictures: Sequence[Grey], beside: Path) -> dict[str, Any]:
    """The first five pictures are enrolled and the rest judged; with none, synthetic ones are.

    The store is made inside `beside`, so that commits cost what they do on that disk.
    """
    pictures = pictures or [SyntheticSigner(0).sign(attempt) for attempt in range(REFERENCES + 20)]
    references, queries = pictures[:REFERENCES], pictures[REFERENCES:]
    cv2.setNumThreads(1)
    watch = Stopwatch()
    with tempfile.TemporaryDirectory(dir=beside, prefix="bench-") as home, threadpool_limits(1):
        verifier, store = Verifier(home, key_file=Path(home, "key")), Store(Path(home))
        run_self_test(verifier.bundle)
        verifier.enroll("bench", references, force=True)
        _, gallery = verifier.references("bench")
        runs = [queries[run % len(queries)] for run in range(RUNS)]
        for query in runs:
            _time_stages(query, verifier, gallery, watch)
            store.log.append("bench", None)
            watch.lap("record")
        for query in runs:
            watch.start()
            verifier.verify("bench", query)
            watch.lap(WHOLE)
    return {
        "machine": platform.machine(),
        "versions": {
            "python": platform.python_version(),
            "numpy": np.__version__,
            "opencv": cv2.__version__,
            "onnxruntime": onnxruntime.__version__,
            "bundle": verifier.bundle.version,
        },
        "runs": RUNS,
        "milliseconds": {
            stage: dict(zip(("median", "p95", "p99"), np.percentile(laps, (50, 95, 99)).round(3).tolist(), strict=True))
            for stage, laps in watch.laps.items()
        },
    }


def _time_stages(query: Grey, verifier: Verifier, gallery: Gallery, watch: Stopwatch) -> None:
    panel = verifier.bundle.panel
    watch.start()
    ink = extract_ink(query, watch.lap)
    watch.lap("trace")
    descriptor = verifier.bundle.describe(ink)
    watch.lap("descriptor")
    comparison = gallery.compare(descriptor)
    evidence = panel.prior.evidence([comparison])
    watch.lap("comparison")
    for voter in VOTERS:
        panel.ask(voter, evidence)
        watch.lap(voter)
    gallery.is_copy(descriptor, comparison, thoroughly=True)
    watch.lap("copy check")
