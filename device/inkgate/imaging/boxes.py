"""Take every signature from a page of boxes."""

import os
from collections.abc import Iterator

import cv2
import numpy as np

from inkgate.arrays import Grey, Integers, Mask
from inkgate.errors import EnrolmentError, UnjudgeableError
from inkgate.imaging import quality
from inkgate.imaging.binarise import above, ink_floor, smooth
from inkgate.imaging.decode import Cutting, read_grey
from inkgate.imaging.desk import remove_desk
from inkgate.imaging.light import bare_paper, even_light
from inkgate.imaging.numbering import find_numbering
from inkgate.imaging.resize import crop, rescale, shrink, widen
from inkgate.imaging.sighting import find_signature

LARGEST_VIEW = 2_400_000  # pixels: A4 at 150 dpi
STRAIGHT_RUN = 0.035  # of the page's longer side; a box's sides are straight for longer, and few strokes are
SMALLEST_BOX = 0.004  # of the page
RECTANGULAR = 0.8  # of the rectangle around it that a box fills, allowing for a camera's slant
ALIKE = 1.7  # the ratio of areas up to which boxes are of one kind
OVERHANG = 0.25  # of a box's height, by which a signature may run over its sides
TURNS = np.radians([-3, 0, 3, 87, 90, 93])  # seen at a slant, the sides are not quite parallel
TALLEST_PRINT = 0.016  # of the page's longer side: 4.7 mm on A4
SQUARE = np.ones((3, 3), np.uint8)


def read_sheet(page: str | os.PathLike[str]) -> list[Cutting]:
    """The signatures, row by row. Empty boxes are passed over, and so is all that lies outside the boxes."""
    boxes = list(cut_boxes(grey := remove_desk(read_grey(page))))
    if not boxes:
        raise EnrolmentError(f"{page} has no boxes. Give a whole page, such as `inkgate sheet` prints.")
    if all(box.shape[0] > 1.2 * box.shape[1] for box in boxes):
        raise EnrolmentError(f"{page} lies on its side. Turn it upright.")
    heights = [_tallest_mark(box) for box in boxes]
    # A stray number, or the tip of a neighbour's stroke, is no signature.
    least = min(TALLEST_PRINT * max(grey.shape), 0.6 * max(heights))
    signed = [Cutting(f"{page}, box {index + 1}", box) for index, box in enumerate(boxes) if heights[index] > least]
    if not signed:
        raise EnrolmentError(f"No box on {page} is signed. Have them signed, with a dark pen.")
    return signed


def cut_boxes(grey: Grey) -> Iterator[Grey]:
    """What each box holds, with the strokes that run out of it, and without its sides or its neighbours' strokes."""
    view, factor = shrink(grey, LARGEST_VIEW)
    page, paper = even_light(view), bare_paper(view)
    ink = above(smooth(page), ink_floor(page))
    lines = _straight_lines(ink)
    outlines = _in_reading_order(_commonest(_rectangles(lines)))
    boxes = np.zeros(view.shape, np.uint8)
    for number, outline in enumerate(outlines[:255], 1):
        cv2.fillConvexPoly(boxes, outline, (number,))
    owners = _owners(ink, lines, boxes)
    numbering = find_numbering(owners, outlines, TALLEST_PRINT * max(view.shape))
    for number, outline in enumerate(outlines[:255], 1):
        left, top, width, height = cv2.boundingRect(outline)
        window = widen(np.array([left, top, left + width, top + height]), OVERHANG * height, view.shape)
        owner = crop(owners, window)
        own = (owner == number) | ((crop(boxes, window) == number) & (owner == 0))
        own &= crop(numbering, window) == 0
        original = crop(grey, window * factor)
        size = original.shape[::-1]
        yield cv2.copyTo(original, rescale(own.view(np.uint8), size), rescale(crop(paper, window), size))


def _straight_lines(ink: Mask) -> Mask:
    """Those that run along or across the largest figure on the page."""
    bold = cv2.dilate(ink, SQUARE)  # which allows for a bend, and joins dots
    outlines = cv2.findContours(bold, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    lines = np.zeros_like(ink)
    if outlines:
        reach = int(STRAIGHT_RUN * max(ink.shape) / 2) + 1
        angle = np.radians(cv2.minAreaRect(max(outlines, key=cv2.contourArea))[2])
        for turn in angle + TURNS:
            # Symmetric about its middle, or opening would shift the lines.
            x, y = round(reach * np.cos(turn)), round(reach * np.sin(turn))
            half: Mask = cv2.line(
                np.zeros((2 * reach + 1,) * 2, np.uint8), (reach, reach), (reach + x, reach + y), (1,)
            )
            lines = cv2.bitwise_or(lines, cv2.morphologyEx(bold, cv2.MORPH_OPEN, half + half[::-1, ::-1]))
    return cv2.dilate(lines, SQUARE)


def _rectangles(lines: Mask) -> list[Integers]:
    """The outlines of the rectangular areas that the lines enclose."""
    _, areas, sizes, _ = cv2.connectedComponentsWithStats(1 - lines, connectivity=4)
    height, width = lines.shape
    found = []
    for area in np.flatnonzero(sizes[1:, cv2.CC_STAT_AREA] >= SMALLEST_BOX * lines.size) + 1:
        left, top, across, down, filled = sizes[area].tolist()
        if left and top and left + across < width and top + down < height:
            inside = (areas[top : top + down, left : left + across] == area).view(np.uint8)
            [outline] = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=(left, top))[0]
            if filled >= RECTANGULAR * np.prod(cv2.minAreaRect(outline)[1]):
                found.append(cv2.convexHull(outline))
    return found


def _commonest(outlines: list[Integers]) -> list[Integers]:
    """Boxes for a name or a date differ in size from those for signatures, and cover less of the page."""
    areas = np.array([cv2.contourArea(outline) + 1 for outline in outlines])
    alike = np.abs(np.log(areas[:, None] / areas)) < np.log(ALIKE)
    return [outlines[index] for index in np.flatnonzero(alike[(alike @ areas).argmax()])] if outlines else []


def _in_reading_order(outlines: list[Integers]) -> list[Integers]:
    rows: list[list[Integers]] = []
    bottom = -1
    for outline in sorted(outlines, key=lambda outline: cv2.boundingRect(outline)[1]):
        _, top, _, height = cv2.boundingRect(outline)
        if top + height // 2 > bottom:
            rows.append([])
            bottom = top + height
        rows[-1].append(outline)
    return [outline for row in rows for outline in sorted(row, key=lambda outline: cv2.boundingRect(outline)[0])]


def _owners(ink: Mask, lines: Mask, boxes: Mask) -> Mask:
    """For each pixel of a stroke, the number of the box that holds most of that stroke, or 0."""
    sides: Mask = lines & (boxes == 0)
    strokes = cv2.dilate(ink & (1 - sides), SQUARE)
    reach = 2 * int(cv2.distanceTransform(sides, cv2.DIST_L1, 3).max().clip(max=20)) + 1
    crossings = cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8)) & sides
    marks: Integers = cv2.connectedComponents(strokes | crossings)[1]
    inked = marks > 0
    shares = np.zeros((int(marks.max()) + 1, int(boxes.max()) + 1), np.int32)
    np.add.at(shares, (marks[inked], boxes[inked]), 1)
    shares[:, 0] = 0
    return shares.argmax(axis=1).astype(np.uint8)[marks]


def _tallest_mark(box: Grey) -> int:
    """In pixels; 0 in an empty box. Any other fault is left for the enrolment to name."""
    try:
        found = find_signature(box)
    except UnjudgeableError as error:
        return 0 if str(error) in (quality.BLANK, quality.SMALL, quality.PRINTED) else len(box)
    return int((found.marks.boxes[:, 3] - found.marks.boxes[:, 1]).max() * found.factor)
