"""The worst mistakes, as pictures: each query beside some of the references that judged it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from inkgate.explain import stack, tiles
from inkgate_lab.conditions import CONDITIONS
from inkgate_lab.dataset import Writer
from inkgate_lab.samples import picture
from inkgate_lab.table import Table
from inkgate_lab.trials import Draw

WRITERS_SHOWN = 8
REFERENCES_SHOWN = 3

Exhibit = tuple[str, Writer, Path, str]  # a caption, and a signature in a style


def worst_mistakes(table: Table, draws: Sequence[Draw], kind: str) -> list[Exhibit]:
    """The lowest genuine scores, or the highest of another kind; one a writer."""
    rows = table[table.judged].where(kind=kind)
    rows = rows[np.argsort(rows.score if kind == "genuine" else -rows.score)]
    rows = rows[np.sort(np.unique(rows.writer, return_index=True)[1])[:WRITERS_SHOWN]]
    exhibits = []
    for index, number, score in zip(rows.draw, rows.query, rows.score, strict=True):
        draw, query = draws[index], draws[index].queries[number]
        enrolled_as, shown_as = CONDITIONS[draw.condition]
        caption = f"{draw.writer.set_name}/{draw.writer.folder.name} reference"
        exhibits.append((f"{score:+.1f}  {query.path.name}", draw.writer, query.path, shown_as))
        exhibits += [(caption, draw.writer, path, enrolled_as) for path in draw.references[:REFERENCES_SHOWN]]
    return exhibits


def save_mistakes(exhibits: Sequence[Exhibit], seed: int, file: Path) -> None:
    pictures = [
        (text[:34], Image.fromarray(picture(writer, path, style, seed))) for text, writer, path, style in exhibits
    ]
    stack(tiles(pictures, 1 + REFERENCES_SHOWN)).save(file, compress_level=1)
