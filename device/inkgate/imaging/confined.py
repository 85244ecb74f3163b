"""Unpack files in a second process, whose memory and time the kernel limits.

No header tells what a file will cost: a small PDF, TIFF or EXIF block can unfold to gigabytes. So the
decoders get an allowance, and whatever they do with it, the caller lives. Files take turns, so their
costs never add up. Run as a module, this is that process.
"""

import atexit
import io
import json
import os
import resource
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO

from inkgate.errors import UnreadableImageError
from inkgate.imaging.limits import TOO_COSTLY
from inkgate.imaging.unpack import Page, unpack

CHUNK = 1 << 16  # bytes
PIPE_SIZE = 1 << 19  # bytes; a scan's pixels pass in one go. Linux allows anyone twice this
PROCESSOR_SECONDS = 60  # for one file; a Zero 2 W is some twenty times slower than a desktop


class Unpacker:
    """The process is started on first use, and again after a file has been the end of it."""

    _process: subprocess.Popen[bytes] | None

    def __init__(self) -> None:
        self._forget()
        os.register_at_fork(after_in_child=self._forget)
        atexit.register(self._stop)

    def unpack(self, file: IO[bytes], length: int, name: str, page: int | None, allowance: int) -> Page:
        """`allowance` is in bytes, and covers the file itself."""
        with self._turn:
            try:
                reply = self._ask(file, length, name=name, page=page, allowance=allowance)
            except BaseException:
                self._stop()
                raise
            if reply is None:
                self._stop()
        if isinstance(reply, Page):
            return reply
        raise UnreadableImageError(reply or f"{name} {TOO_COSTLY}")

    def _ask(self, file: IO[bytes], length: int, **request: object) -> Page | str | None:
        """A page, a refusal, or nothing where the process died."""
        if not self._process or self._process.poll() is not None:
            self._stop()
            self._process = _start()
        requests, replies = self._process.stdin, self._process.stdout
        assert requests is not None
        assert replies is not None
        # The command line lets SIGPIPE kill it, which is meant for its own output.
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGPIPE})
        try:
            requests.write(json.dumps({"length": length, **request}).encode() + b"\n")
            # Exactly as much as was announced, though a scanner may still be writing the file.
            for left in range(length, 0, -CHUNK):
                requests.write(file.read(min(left, CHUNK)).ljust(min(left, CHUNK), b"\0"))
            requests.flush()
        except BrokenPipeError:
            self._stop()
            return None
        finally:
            if signal.SIGPIPE in signal.sigpending():
                signal.sigwait({signal.SIGPIPE})
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
        if not (line := replies.readline()):
            return None
        reply = json.loads(line)
        if "refusal" in reply:
            return str(reply["refusal"])
        rows, columns = reply["shape"]
        pixels = replies.read(rows * columns)
        return Page(pixels, (rows, columns), tuple(reply["size"])) if len(pixels) == rows * columns else None

    def _forget(self) -> None:
        self._turn = threading.Lock()
        self._process = None

    def _stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()


def _start() -> subprocess.Popen[bytes]:
    # libtiff writes its complaints to stderr. -P keeps the working folder, which may hold anything, off the path.
    pipe, command = subprocess.PIPE, [sys.executable, "-P", "-m", __spec__.name]
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, pipesize=PIPE_SIZE)


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")  # where memory runs out all the same, this goes first
    _limit(resource.RLIMIT_CORE, 0)  # a dump would hold a signature
    while line := requests.readline():
        _answer(requests, replies, **json.loads(line))
        replies.flush()


def _answer(requests: IO[bytes], replies: IO[bytes], length: int, name: str, page: int | None, allowance: int) -> None:
    _limit(resource.RLIMIT_DATA, allowance)
    _limit(resource.RLIMIT_CPU, int(sum(os.times()[:2])) + PROCESSOR_SECONDS)
    try:
        found = unpack(io.BytesIO(requests.read(length)), name, page)
    except UnreadableImageError as error:
        replies.write(json.dumps({"refusal": str(error)}).encode() + b"\n")
    else:
        replies.write(json.dumps({"shape": found.shape, "size": found.size}).encode() + b"\n")
        replies.write(found.pixels)


def _limit(kind: int, most: int) -> None:
    hard = resource.getrlimit(kind)[1]
    resource.setrlimit(kind, (most if hard == resource.RLIM_INFINITY else min(most, hard), hard))


if __name__ == "__main__":
    _serve(sys.stdin.buffer, sys.stdout.buffer)
else:
    UNPACKER = Unpacker()
