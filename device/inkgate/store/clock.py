"""The time of day, and whether to believe it: most Pis have no clock battery."""

import ctypes
import sys
from datetime import UTC, datetime

TIME_ERROR = 5  # adjtimex(2): the clock is not synchronised
TIMEX_BYTES = 512  # room for a struct timex; all zeros only reads


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


if sys.platform == "linux":
    _adjtimex = ctypes.CDLL(None).adjtimex

    def is_set() -> bool:
        return _adjtimex(ctypes.create_string_buffer(TIMEX_BYTES)) not in (-1, TIME_ERROR)

else:

    def is_set() -> bool:
        return True
