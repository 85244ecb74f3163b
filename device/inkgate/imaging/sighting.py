"""Find the one signature in a picture."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from inkgate.arrays import Darkness, Grey, Integers
from inkgate.errors import UnjudgeableError
from inkgate.imaging import quality
from inkgate.imaging.binarise import ink_floor
from inkgate.imaging.dirt import above_dust, above_stains, remove_pale_specks, remove_specks
from inkgate.imaging.form import Form, remove_form
from inkgate.imaging.impulses import remove_impulses
from inkgate.imaging.isolate import is_scattered, isolate_signature
from inkgate.imaging.light import even_light
from inkgate.imaging.marks import Marks, find_marks
from inkgate.imaging.resize import crop, rescale, shrink, widen
from inkgate.imaging.scraps import remove_punch_holes, remove_scraps, remove_smudges, remove_stray_ruling

LARGEST_VIEW = 700_000  # pixels; a larger picture is searched at a reduced size
MARGIN = 12  # pixels of paper kept around a signature
NO_FORM = Form()

Watcher = Callable[[str, Darkness], None]


def unwatched(stage: str, picture: Darkness) -> None:
    pass


@dataclass(frozen=True)
class Sighting:
    """A signature found in a picture."""

    picture: Grey
    factor: int  # pixels of the picture to one of the page
    page: Darkness  # without print
    floor: int
    marks: Marks

    def box(self, margin: float) -> Integers:
        return widen(self.marks.bounds(), margin, self.page.shape)

    def alone(self, margin: float) -> Darkness:
        box = self.box(margin)
        return crop(self.page, box) * self.marks.cover(box)


def find_signature(grey: Grey, watch: Watcher = unwatched, known: Form = NO_FORM) -> Sighting:
    """`known` holds print that was seen from farther off; this close, too little of it may show to tell."""
    view, factor = shrink(grey, LARGEST_VIEW)
    lit = even_light(view)
    watch("light", lit)
    clean = remove_impulses(lit)
    watch("median", clean)
    floor = ink_floor(clean)
    page = known.erased_from(clean, floor)
    marks, floor = above_dust(page, find_marks(page, floor), floor)
    page, marks, form = remove_form(page, marks, floor)
    watch("rules", page)
    marks, floor = above_stains(page, marks, floor)
    marks = remove_punch_holes(marks) if factor > 1 else marks
    marks = remove_pale_specks(remove_specks(marks), page)
    marks = remove_scraps(marks, form.rules)
    marks = remove_stray_ruling(marks, known.rules + form.rules, page)
    writing = quality.require_writing(remove_smudges(marks, page))
    if factor > 1 and known is NO_FORM and is_scattered(writing) and (small_print := _small_print(grey, page.shape)):
        return find_signature(grey, watch, small_print)
    found = Sighting(grey, factor, page, floor, isolate_signature(writing))

    # A signature that is small in a large picture is looked at again, closer.
    if factor > 1:
        doubtful = form.doubtful(found.box(MARGIN))
        corners = np.vstack([found.box(0).reshape(2, 2), doubtful.corners()]).astype(int)
        box = widen(np.concatenate([corners.min(axis=0), corners.max(axis=0)]), 2 * MARGIN, page.shape)
        closer = crop(grey, box * factor)
        if (zoom := factor // shrink(closer, LARGEST_VIEW)[1]) > 1:
            return find_signature(closer, watch, (known + form - doubtful).closer(box, zoom))
    quality.require_signature(found.marks, page, factor)
    return found


def _small_print(grey: Grey, shape: tuple[int, ...]) -> Form | None:
    """The labels that show from twice as near as a view of this shape. From afar, a heading looks like writing."""
    page = remove_impulses(even_light(shrink(grey, 4 * LARGEST_VIEW)[0]))
    floor = ink_floor(page)
    with suppress(UnjudgeableError):  # this near, mere grain may be too many marks
        if (labels := remove_form(page, find_marks(page, floor), floor)[2].labels) is not None:
            return Form(labels=rescale(labels, shape[::-1]))
    return None
