"""All the tables of docs/methods.md."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from inkgate.bundle.model import Bundle
from inkgate.files import write_whole
from inkgate_lab import methods
from inkgate_lab.dataset import Writer, main_sets, not_among
from inkgate_lab.evaluation.metrics import Estimate
from inkgate_lab.evaluation.summary import mean_eer
from inkgate_lab.methods.method import Measure, Method
from inkgate_lab.methods.splits import some_writers, trimmed
from inkgate_lab.methods.study import network_gaps, one_class_gaps
from inkgate_lab.methods.study.figures import AS_RUN, Finding, summarise
from inkgate_lab.methods.study.page import Rows
from inkgate_lab.methods.study.protocols import our_protocol, set_aside
from inkgate_lab.methods.study.timing import DEFAULT, milliseconds
from inkgate_lab.methods.study.vote import try_families
from inkgate_lab.options import say
from inkgate_lab.table import as_judged
from inkgate_lab.trials import Protocol, run_trials

CONDITIONS = ("scan", "counter")
REFERENCES, DRAWS = 5, 3
# The sample that keeps the whole run to about 40 minutes of one core.
GENUINE, FORGED = 15, 10  # of each writer
PAPER_WRITERS = 42  # of each set
GAPS: dict[str, Callable[[Sequence[Writer]], Iterator[Finding]]] = {
    "ga-one-class-svm": one_class_gaps.ga_one_class_gaps,
    "progressive-fusion": one_class_gaps.fusion_gaps,
    "embedded-majority-vote": network_gaps.majority_vote_gaps,
    "introselect-gru": network_gaps.gru_gaps,
    "small-cnn": network_gaps.small_cnn_gaps,
}


@dataclass(frozen=True)
class Comparison:
    writers: Sequence[Writer]
    bundle: Bundle
    work: Path  # holds each finished measurement, so that a stopped run goes on

    def tables(self) -> Iterator[tuple[str, Rows]]:
        loaded = [methods.load(name) for name in methods.NAMES]
        for method in loaded:
            yield method.name, self.gaps(method)
        yield "comparison", self.overview(loaded)
        if jurors := self._sample(self._jurors()):
            yield "vote", self._kept(f"vote-{self.bundle.version}", jurors, partial(try_families, self.bundle))

    def overview(self, loaded: Sequence[Method]) -> Rows:
        scored, version = self.scored(), self.bundle.version
        times = self._kept(f"time-{version}", scored, partial(milliseconds, loaded, references=REFERENCES))
        rows = [["Method", "Paper's measure", "Published", "Ours, its protocol", "EER, `scan`", "EER, `counter`", "ms"]]
        for method in loaded:
            measure = "(FAR + FRR) / 2" if method.paper.measure == Measure.HALF_TOTAL_ERROR else "accuracy"
            published = method.paper.published
            ours = [self.findings(method, name).get(AS_RUN, "-").split()[0] for name in published]
            theirs = [f"{measure}: {', '.join(published)}", ", ".join(map(str, published.values())), ", ".join(ours)]
            eers = [self.eer(method, condition) for condition in CONDITIONS]
            rows.append([f"`{method.name}`", *theirs, *eers, f"{times[method.name]:.0f}"])
        eers = [self._kept(f"{version}-{each}", scored, partial(self._default_eer, each)) for each in CONDITIONS]
        return [*rows, [f"Bundle `{version}`", "", "", "", *eers, f"{times[DEFAULT]:.0f}"]]

    def gaps(self, method: Method) -> Rows:
        sets = method.paper.published
        columns = [{"Published": str(figure)} | self.findings(method, name) for name, figure in sets.items()]
        labels = dict.fromkeys(label for column in columns for label in column)
        return [["%", *sets], *([label, *(column.get(label, "-") for column in columns)] for label in labels)]

    def findings(self, method: Method, set_name: str) -> dict[str, str]:
        def run(writers: Sequence[Writer]) -> dict[str, str]:
            return {label: _cell(estimate) for label, estimate in GAPS[method.name](writers)}

        writers = some_writers([writer for writer in self.writers if writer.set_name == set_name], PAPER_WRITERS, 0)
        return self._kept(f"{method.name}-{set_name}", writers, run) if writers else {}

    def eer(self, method: Method, condition: str) -> str:
        def run(scored: Sequence[Writer]) -> str:
            teachers, _ = set_aside(self.writers, self.bundle.writers)
            summary = summarise(our_protocol(method, teachers, scored, condition, REFERENCES, DRAWS, 0))
            return _figure(summary["mean_eer"], summary["mean_eer_interval"])

        return self._kept(f"{method.name}-{condition}", self.scored(), run)

    def scored(self) -> list[Writer]:
        return self._sample(not_among(self.bundle.writers, self.writers))

    def _jurors(self) -> list[Writer]:
        return [writer for writer in self.writers if writer.digest in self.bundle.archive.manifest["writers"]["voters"]]

    def _sample(self, writers: Sequence[Writer]) -> list[Writer]:
        sets = main_sets(writer.set_name for writer in self.writers)
        return [trimmed(writer, GENUINE, FORGED, 0) for writer in writers if writer.set_name in sets]

    def _default_eer(self, condition: str, writers: Sequence[Writer]) -> str:
        """With enrolments forced, since the papers' methods refuse none."""
        draws = run_trials(writers, self.bundle.archive, Protocol([condition], [REFERENCES], DRAWS, levels=["default"]))
        return _cell(mean_eer(as_judged(draws, self.bundle, "default", force=True)))

    def _kept(self, name: str, writers: Sequence[Writer], measure: Callable[[Sequence[Writer]], Any]) -> Any:
        roll = hashlib.sha256("".join(sorted(writer.digest for writer in writers)).encode()).hexdigest()[:8]
        file = self.work / f"{name}-{roll}.json"
        if not file.exists():
            say(f"Measuring {name} on {len(writers)} writers.")
            write_whole(file, json.dumps(measure(writers)).encode())
        return json.loads(file.read_bytes())


def _cell(estimate: Estimate | None) -> str:
    return _figure(estimate.value, estimate.interval) if estimate else "-"


def _figure(value: float | None, interval: list[float]) -> str:
    return "-" if value is None else "{:.1f} ({:.1f}–{:.1f})".format(value, *interval)
