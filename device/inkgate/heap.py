"""Keep a process quick and small. Of the allocators only glibc needs telling, and only glibc is told."""

import atexit
import gc
import os

M_ARENA_MAX = -8  # see mallopt(3)
WORKING_SET = 4 << 20  # bytes; more than one verification takes and frees

_usual_thresholds = gc.get_threshold()


def collect_seldom() -> None:
    """For a short command: starting up makes about this many objects, and none is garbage, then or at the end."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def collect_as_usual() -> None:
    """For the daemon, where a cycle may hold a frame."""
    gc.set_threshold(*_usual_thresholds)


def keep_working_memory() -> None:
    """Or each verification hands its arrays' pages back to the kernel, and the next spends 9% of its time on faults.

    glibc keeps twice the largest block that it has seen freed. This one's pages are never touched.
    """
    bytes(WORKING_SET)


def share_one_heap() -> None:
    """Or each of the web's threads keeps a heap as large as the largest picture that it has seen."""
    _tell_glibc("mallopt", M_ARENA_MAX, 1)


def give_back_free_memory() -> None:
    _tell_glibc("malloc_trim", 0)


def _tell_glibc(function: str, *arguments: int) -> None:
    if "CS_GNU_LIBC_VERSION" in os.confstr_names:
        import ctypes  # here, or every command would load it at start-up

        ctypes.CDLL(None)[function](*arguments)
