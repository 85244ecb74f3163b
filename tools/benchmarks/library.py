"""Time the library and the command beside the yardstick, on held-out writers. Run it on one core.

The store is in memory-backed files, as the yardstick writes nothing.
"""

import compileall
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

import cv2
import numpy as np

import inkgate
from benchmarks.timing import HEADING, environment_for, folder_in_memory, held_out, milliseconds, once, row
from inkgate import Verifier
from inkgate.galleries import SIGNERS_IN_MEMORY
from inkgate.imaging.decode import read_grey
from inkgate.synthetic import SyntheticSigner
from inkgate_lab.dataset import Writer

WRITERS, QUERIES = 6, 5  # of each set; of each kind for each writer
CROWD = 1000  # signers to identify among


def verifications(verifier: Verifier, writers: Sequence[Writer], references: int) -> tuple[float, list[Path]]:
    jobs: list[Callable[[], object]] = []
    files: list[Path] = []
    for writer in writers:
        verifier.enroll(writer.digest, writer.genuine[:references], force=True, replace=True)
        queries = writer.genuine[references:][-QUERIES:] + writer.forged[:QUERIES]
        jobs += [partial(verifier.verify, writer.digest, read_grey(path)) for path in queries]
        files += queries
    return milliseconds(jobs), files


def main(shared: Path, home: Path) -> None:
    verifier, writers = Verifier(home), held_out(shared)
    print(HEADING)
    for name in sorted({writer.set_name for writer in writers}):
        ours, files = verifications(verifier, [each for each in writers if each.set_name == name][:WRITERS], 5)
        yardstick = subprocess.check_output([sys.executable, shared / "baseline/signet_time.py", *files])
        row(f"`Verifier.verify`, {name}", ours, "the yardstick", float(yardstick))

    ample = [writer for writer in writers if writer.set_name == "cedar"][:WRITERS]
    (twenty, _), (five, files) = (verifications(verifier, ample, count) for count in (20, 5))
    row("the same, cedar, 20 references", twenty, "5 references", five)
    with patch("inkgate.bundle.model.is_narrow", return_value=True):
        narrow, _ = verifications(verifier, ample, 5)
    row("the same, cedar, each with a second look", narrow, "as they come", five)
    # As at a counter, where each customer is another: more come round than are kept in memory.
    queue = writers[: 2 * SIGNERS_IN_MEMORY]
    for writer in queue:
        verifier.enroll(f"queue {writer.digest}", writer.genuine[:5], force=True)
    visits = [partial(verifier.verify, f"queue {each.digest}", read_grey(each.genuine[-1])) for each in queue]
    row("the same, references read from the store", median(map(once, visits)), "in memory", milliseconds(visits))

    scan, photo = cv2.resize(read_grey(files[0]), None, fx=3, fy=3), str(home / "photo.jpg")
    page = np.pad(
        scan, [(400, side - 400 - used) for side, used in zip((3000, 4000), scan.shape, strict=True)], "median"
    )
    cv2.imwrite(
        photo, np.dstack([cv2.subtract(page, np.random.default_rng(0).integers(0, 9, page.shape, np.uint8))] * 3)
    )
    large = milliseconds([partial(verifier.verify, ample[0].digest, photo)] * 5)
    row("a 12-megapixel JPEG, from the file", large, "`cv2.imread`", milliseconds([partial(cv2.imread, photo)] * 5))

    compileall.compile_dir(Path(inkgate.__file__).parent, quiet=1)  # as installing does
    environment = os.environ | environment_for(home)
    launch = partial(subprocess.run, env=environment, capture_output=True)
    command = [sys.executable, "-m", "inkgate", "verify", ample[0].digest, str(files[0])]
    imports = [sys.executable, "-c", "import numpy, cv2, onnxruntime"]
    cold, bare = (milliseconds([partial(launch, each)] * 5) for each in (command, imports))
    row("`inkgate verify`, cold start", cold, "importing numpy, OpenCV and ONNX Runtime", bare)

    for seed in range(CROWD):
        verifier.enroll(str(seed), map(SyntheticSigner(seed).sign, range(3)), force=True)
    searches = [partial(verifier.identify, read_grey(path)) for path in files[:20]]
    row(f"`identify` among {CROWD:,}", milliseconds(searches), "one verification", five)

    # A child's peak counts its parent's memory at the fork, so it is launched from a small parent.
    peak = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:]); print(r.getrusage(-1).ru_maxrss)"
    kilobytes = int(launch([sys.executable, "-c", peak, *command]).stdout.split()[-1])
    print(f"\nPeak memory of `inkgate verify` on a scan: {kilobytes / 1024:.0f} MB")


if __name__ == "__main__":
    with folder_in_memory() as folder:
        main(Path(sys.argv[1]), folder)
