"""Write an evaluation as a page with its pictures."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from operator import call
from pathlib import Path
from typing import Any

from inkgate_lab.evaluation import text
from inkgate_lab.evaluation.mistakes import save_mistakes, worst_mistakes
from inkgate_lab.parallel import in_parallel
from inkgate_lab.table import Table
from inkgate_lab.trials import Draw

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 75rem; margin: 2rem auto; padding: 0 1rem; color: #222 }
table { border-collapse: collapse } th, td { padding: .15rem .7rem; text-align: right }
th:first-child, td:first-child { text-align: left } tr:last-child { font-weight: bold; border-top: 1px solid }
img { max-width: 100% }
"""
MISTAKES = {
    "forged": "The forgeries that scored highest",
    "genuine": "The genuine signatures that scored lowest",
    "stranger": "The strangers that scored highest",
}


def write_report(folder: Path, summary: dict[str, Any], table: Table, draws: Sequence[Draw]) -> Path:
    folder = folder.absolute()  # a worker may have started in another
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it shows people's signatures
    (folder / "summary.json").write_text(json.dumps(summary, indent=2))
    sections = {"det": "DET curves", "scores": "Scores", "voters": "Each voter against the vote"}
    drawings = [partial(_save_chart, name, table, summary["thresholds"], folder) for name in sections]
    for kind, title in MISTAKES.items():
        if mistakes := worst_mistakes(table, draws, kind):
            drawings.append(partial(save_mistakes, mistakes, summary["seed"], folder / f"worst-{kind}.png"))
            sections[f"worst-{kind}"] = title
    in_parallel("Drawing", call, [(drawing,) for drawing in drawings])
    rows = [
        "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"
        for number, row in enumerate(text.rows(summary))
        for tag in ["th" if number < 2 else "td"]
    ]
    lines = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>inkgate evaluation</title>',
        f"<style>{STYLE}</style><h1>inkgate evaluation</h1><table>{''.join(rows)}</table>",
        *(f"<p>{escape(note)}</p>" for note in text.notes(summary)),
        *(f'<h2>{title}</h2><img src="{name}.png" alt="{title}">' for name, title in sections.items()),
    ]
    page = folder / "index.html"
    page.write_text("\n".join(lines), encoding="utf-8")
    return page


def _save_chart(name: str, table: Table, thresholds: dict[str, float], folder: Path) -> None:
    import matplotlib  # here, so that only the workers wait for it

    from inkgate_lab.evaluation import plots

    charts: dict[str, Callable[[Table], Any]] = {
        "det": plots.det_curves,
        "scores": partial(plots.histograms, thresholds=thresholds),
        "voters": plots.voters_against_vote,
    }
    with matplotlib.rc_context({"text.parse_math": False}):  # a set's name is text, dollar signs and all
        charts[name](table).savefig(folder / f"{name}.png")
