"""The report's charts."""

from statistics import NormalDist
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from inkgate.matching.voters import VOTERS
from inkgate_lab.evaluation.metrics import error_curves
from inkgate_lab.evaluation.summary import alone
from inkgate_lab.table import Table

COLOURS = {"genuine": "#2b7bba", "forged": "#e66101", "stranger": "#888888"}
TICKS = (0.001, 0.01, 0.05, 0.2, 0.5)
probit = np.vectorize(lambda share: NormalDist().inv_cdf(min(max(share, 1e-4), 1 - 1e-4)))


def det_curves(table: Table) -> Figure:
    figure = Figure((7, 6), layout="constrained")
    _det(figure.subplots(), table.by("set_name"), "One curve a set")
    return figure


def voters_against_vote(table: Table) -> Figure:
    figure, panels = _panels(table)
    for axes, name, rows in panels:
        _det(axes, {voter: alone(rows, voter) for voter in VOTERS} | {"the vote": rows}, name)
    return figure


def histograms(table: Table, thresholds: dict[str, float]) -> Figure:
    figure, panels = _panels(table)
    bins = np.histogram_bin_edges(table.score[table.judged], 60).tolist()
    for axes, name, rows in panels:
        for kind, queries in rows[rows.judged].by("kind").items():
            axes.hist(
                queries.score, bins, density=True, histtype="stepfilled", alpha=0.55, color=COLOURS[kind], label=kind
            )
        for (label, threshold), style in zip(thresholds.items(), ("-", "--"), strict=True):
            axes.axvline(threshold, color="black", linestyle=style, linewidth=1, label=f"{label} threshold")
        axes.set(title=name, xlabel="score (log-odds)", yticks=[])
        axes.legend(fontsize=8)
    return figure


def _panels(table: Table) -> tuple[Figure, list[tuple[Axes, str, Table]]]:
    sets = table.by("set_name")
    across = min(len(sets), 3)
    down = -(-len(sets) // across)
    figure = Figure((4.4 * across, 3.8 * down), layout="constrained")
    return figure, [(figure.add_subplot(down, across, at), *each) for at, each in enumerate(sets.items(), 1)]


def _det(axes: Axes, curves: dict[Any, Table], title: str) -> None:
    """Against forgeries; against strangers for a set that has none."""
    for label, rows in curves.items():
        impostor = "forged" if "forged" in rows.kind else "stranger"
        if impostor in rows.kind and "genuine" in rows.kind:
            false_accepts, false_rejects = error_curves(rows, impostor)
            name = label if impostor == "forged" else f"{label} (strangers)"
            axes.plot(probit(false_accepts[0]), probit(false_rejects[0]), label=name)
    ticks, labels = probit(TICKS), [f"{100 * tick:g}" for tick in TICKS]
    limits = (probit(0.0005), probit(0.7))
    axes.axline((0, 0), slope=1, color="#bbb", linewidth=0.8)
    axes.set(title=title, xlabel="impostors accepted, %", ylabel="genuine not accepted, %", xlim=limits, ylim=limits)
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    axes.grid(alpha=0.3)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(fontsize=8)
