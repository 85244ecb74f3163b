"""Rules that are typed as dots or dashes. They are too uneven to pass for solid ones, but no hand keeps their pitch."""

import cv2
import numpy as np

from inkgate.arrays import Darkness, Mask, median
from inkgate.imaging.binarise import quantile
from inkgate.imaging.line import ACROSS, Line, fit_line
from inkgate.imaging.marks import Marks

FEWEST_DOTS = 8
LARGEST_DOT = 44  # pixels around it
PITCHES = (4, 50)  # pixels
JOINING = 8  # pixels added to each end of a dot
WAVER = 0.3  # pixels by which a dot strays from straight
MIDDLE = np.arange(-1, 2)


def with_dots_joined(marks: Marks) -> Mask:
    """Lines are sought in a few columns, which would mostly fall between the dots."""
    dots = [outline for outline in marks.outlines if len(outline) <= LARGEST_DOT]
    if len(dots) < FEWEST_DOTS:
        return marks.ink
    ink = marks.ink.copy()
    for left, top, width, height in map(cv2.boundingRect, dots):
        ink[top : top + height, max(left - JOINING, 0) : left + width + JOINING] = 1
    return ink


def follow_dots(page: Darkness, floor: int, proposed: Line) -> list[Line]:
    """The typed rules along a proposed line."""
    core = proposed.strip(page, np.arange(page.shape[1]), MIDDLE)[1].max(axis=0)
    depth = quantile(core[core > floor], 0.75)
    edges = np.flatnonzero(np.diff(core > max(floor, 0.6 * depth), prepend=False, append=False))
    if len(edges) < 2 * FEWEST_DOTS:
        return []
    starts, stops = edges[::2], edges[1::2]
    pitch = median(np.diff(starts))
    in_step = np.abs(np.diff(starts) - pitch) <= 1.5
    if not PITCHES[0] <= pitch <= PITCHES[1] or in_step.mean() < 0.5:
        return []
    x = (starts + stops)[:-1][in_step] // 2
    centre, strip = proposed.strip(page, x)
    alone = strip[np.abs(ACROSS) > proposed.thickness / 2 + 2].max(axis=0, initial=0) <= floor
    mass = strip[:, alone].sum(axis=0)
    if len(mass) < FEWEST_DOTS or not mass.all():
        return []
    offset, slope, strays = fit_line(x[alone], centre[alone] + ACROSS @ strip[:, alone] / mass)
    if median(strays) > WAVER:
        return []
    # Under writing the dots fall out of step, but the ink goes on.
    pieces = np.split(np.arange(len(starts)), np.flatnonzero(starts[1:] - stops[:-1] > pitch) + 1)
    return [
        Line(offset, slope, int(starts[piece[0]]), int(stops[piece[-1]]), float(median(mass) / depth))
        for piece in pieces
        if len(piece) >= FEWEST_DOTS
    ]
