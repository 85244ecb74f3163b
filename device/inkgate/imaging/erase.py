"""Erase rules from under the writing."""

import cv2
import numpy as np

from inkgate.arrays import Darkness
from inkgate.imaging.line import Line
from inkgate.imaging.rules import Rules


def erase_rules(page: Darkness, rules: Rules, floor: int) -> Darkness:
    if not rules:
        return page
    page = page.copy()
    # Where two rules meet, each passes for a stroke crossing the other; a second round clears that.
    for view, lines in [(page, rules.level), (page.T, rules.upright), (page, rules.level if rules.upright else [])]:
        for rule in lines:
            _erase(view, rule, floor)
    return page


def _erase(page: Darkness, rule: Line, floor: int) -> None:
    """Blank the rule in place, bridging the strokes that cross it."""
    x = np.arange(max(rule.start - 3, 0), min(rule.stop + 3, page.shape[1]))
    # What lies out of view would pass for the rule's usual ink, and all that is in view for writing.
    x = x[np.abs(rule.y(x) - len(page) / 2) < (len(page) + rule.thickness) / 2 + 1]
    if not len(x):
        return
    reach = int(rule.thickness / 2 + 3.2)
    rows = np.rint(rule.y(x)).astype(int) + np.arange(-reach, reach + 1)[:, None]
    inside = (rows >= 0) & (rows < len(page))
    rows = rows.clip(0, len(page) - 1)
    band = page[rows, x] * inside
    # The rule's own blur reaches the band's edges; only what is darker than that is writing.
    section = np.median(band, axis=1, keepdims=True)
    edges = np.where(band[[0, -1]] > 2 * section[[0, -1]] + floor, band[[0, -1]], 0)
    written = np.zeros_like(band)
    depth = np.linspace(0, 1, len(band))[:, None]
    along = np.arange(len(x))
    for slant in np.arange(-3 * reach, 3 * reach + 1, 2):
        entry = edges[0].take(along - np.rint(slant * depth).astype(int), mode="clip")
        leave = edges[1].take(along + np.rint(slant * (1 - depth)).astype(int), mode="clip")
        written = np.maximum(written, np.minimum(entry, leave))
    # Strokes that only lean on the rule keep what they add to it.
    leaning = np.where(depth < 0.5, edges[0], edges[1])
    written = np.maximum(np.minimum(band, written), np.minimum(leaning, (band - section).clip(0)))
    # So does whatever is darker than the rule ever gets, such as ink on pale ruling.
    heaviest = cv2.dilate(np.sort(band, axis=1)[:, [len(x) * 17 // 20]], np.ones((3, 1), np.uint8))
    written = np.maximum(written, np.where(band > 1.25 * heaviest + floor, 255 * (band - section) / (256 - section), 0))
    page[rows[inside], np.broadcast_to(x, rows.shape)[inside]] = written[inside]
