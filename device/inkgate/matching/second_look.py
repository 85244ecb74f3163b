"""A narrow decision should not turn on where the pixels fell, or on how the paper lay.

Saving a picture again moves its score by about 0.3, since each stroke is then traced a little differently. So
a query near the accept threshold is traced at several sizes, turned as the references lie, and compared again.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from inkgate.arrays import Floats, median
from inkgate.features.canvas import place
from inkgate.features.descriptor import Describer, Descriptor
from inkgate.features.grid import PLACE
from inkgate.imaging.trace import Ink
from inkgate.matching.comparison import Comparison, Gallery
from inkgate.matching.levels import Thresholds
from inkgate.matching.vetting import FEWEST_REFERENCES

BELOW, ABOVE = 2.5, 0.5  # log-odds from the threshold; a turn can cost much, but chance gives little
HELD_BACK = 1.25  # cells pay for moving, so their partners show less than the whole turn
# Blended, a forgery lies this much nearer too, in log distance. Charging it lets one threshold serve both looks.
BLENDING = 0.035


def is_narrow(scores: Floats, thresholds: Thresholds, gallery: Gallery) -> bool:
    """Whether a second look might change the decision. A provisional signer is not accepted in any case."""
    return len(gallery.references) >= FEWEST_REFERENCES and bool(-BELOW < median(scores) - thresholds.accept < ABOVE)


def look_again(describe: Describer, query: Descriptor, tracings: Sequence[Ink], gallery: Gallery) -> Comparison:
    blended = gallery.compare(describe(*tracings, turn=HELD_BACK * turn_toward(query, gallery)))
    return replace(blended, distances=blended.distances + BLENDING)


def turn_toward(query: Descriptor, gallery: Gallery) -> float:
    """The angle that best lays the query's cells on their partners in the references.

    Levelling cannot find it for a signature that is about as tall as it is wide.
    """
    _, stretch = place(query.points)
    size = 1 / stretch[::-1, 0]  # of a cell, down and across
    weights = query.learned.weights
    own = query.learned.vectors[:, PLACE] * size
    partners = gallery.learned.partners(query.learned)[..., PLACE].mean(axis=0) * size
    (yy, yx), (xy, xx) = ((own - weights @ own) * weights[:, None]).T @ partners
    return math.atan2(yx - xy, xx + yy)
