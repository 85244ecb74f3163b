"""The frame loop, which outlives every fault."""

import logging
import threading
import time
from collections import Counter as Tally
from pathlib import Path

import cv2

from inkgate.arrays import Colour
from inkgate.counter.checkup import answer_checkup
from inkgate.counter.counter import Counter
from inkgate.counter.desk import Desk
from inkgate.counter.eye import Eye
from inkgate.counter.frames import Camera, Frame
from inkgate.counter.health import Health
from inkgate.counter.judge import Ruling
from inkgate.counter.notify import notify
from inkgate.counter.pins import open_pins
from inkgate.counter.view import Finding, judge_view
from inkgate.counter.watcher import Scene
from inkgate.counter.zone import Corners, Zone, load_corners, save_corners
from inkgate.errors import HardwareError, InkgateError
from inkgate.heap import collect_as_usual, give_back_free_memory, share_one_heap
from inkgate.settings import Settings
from inkgate.updates.following import Follower
from inkgate.verifier import Verifier

RETRY_AFTER = 0.1  # seconds
TICK = 1.0  # seconds between the chores that need no frame
FINDINGS_LAST = 3.0  # seconds for which the view is judged after someone asked
CRASH_SHOWN = 5.0  # seconds

logger = logging.getLogger(__name__)


class Daemon:
    def __init__(
        self, home: Path, settings: Settings, camera: Camera, follower: Follower, *, is_simulated: bool = False
    ) -> None:
        share_one_heap()
        collect_as_usual()
        cv2.setNumThreads(1)  # its pictures are too small to gain from more
        self.is_simulated = is_simulated
        self.settings = settings
        self.desk = Desk(settings.counter)
        self.zone = Zone(load_corners(home), settings.camera.upside_down)
        self.counter = Counter(self.desk, self.verifier, self.zone)
        self.eye = Eye(camera)
        self.stopped = threading.Event()
        self.view: Colour | None = None
        self.verdicts: Tally[tuple[str, str]] = Tally()  # by source and decision
        self.still_to_light = 0.0  # seconds, at the last signing
        self._home = home
        self._follower = follower
        self._health = Health(self.desk, self.verifier, settings)
        self._findings: list[Finding] = []
        self._findings_due = self._findings_until = self._crashed_until = self._next_tick = 0.0
        self._open_pins()

    def verifier(self) -> Verifier:
        """Ask for it each time: a model update replaces it."""
        return self._follower.verifier

    def run(self) -> None:
        threading.Thread(target=self._health.keep_probing, args=[self.stopped], name="health", daemon=True).start()
        try:
            while not self.stopped.is_set():
                self.turn()
        finally:
            self.stopped.set()
            self.desk.detach()
            self.eye.camera.close()

    def stop(self) -> None:
        """Safe in a signal handler, which may have interrupted the holder of any lock. The lights go out at once."""

        def stop_now() -> None:
            self.stopped.set()
            self.desk.detach()

        threading.Thread(target=stop_now).start()

    def turn(self) -> None:
        try:
            frame = self.eye.read()
            self.view = frame.small
            self.desk.report("camera")
            self._watch(frame)
        except HardwareError as error:
            self.view, self._findings = None, []
            self.desk.report("camera", error)
            self.counter.look_afresh()
            self.stopped.wait(RETRY_AFTER)
        except InkgateError as error:
            self._show_crash(str(error))
        except Exception:
            logger.exception("A signing could not be judged")
            self._follower.report_crash()
            self._show_crash("A signing could not be judged. Sign again; if it keeps happening, read the journal.")
        self._health.check_for_a_hang()
        self._follower.poll(between_signings=not self.desk.awaited or self.counter.watcher.scene is Scene.CLEAR)
        if time.monotonic() >= self._next_tick:
            self._tick()

    def count(self, ruling: Ruling) -> None:
        self.verdicts[ruling.signing.source, ruling.signing.decision] += 1
        logger.info("%s %s: %s", ruling.signing.source, ruling.signing.id, ruling.signing.decision)

    def mark_zone(self, corners: Corners) -> None:
        save_corners(self._home, corners)
        self.zone = Zone(corners, self.zone.upside_down)

    def findings(self) -> list[Finding]:
        """On the view, a second ago at most. Asking keeps them coming."""
        self._findings_until = time.monotonic() + FINDINGS_LAST
        return self._findings

    def _watch(self, frame: Frame) -> None:
        if self.zone != self.counter.watcher.zone:
            self.counter.look_afresh(self.zone)
        if ruling := self.counter.see(frame):
            self.still_to_light = time.monotonic() - frame.at
            self.count(ruling)
        answer_checkup(self._home, frame, self.zone)
        if self._findings_due <= frame.at < self._findings_until:
            self._findings, self._findings_due = judge_view(self.zone.picture(frame.full())), frame.at + TICK
        watcher = self.counter.watcher
        between_signings = watcher.scene is Scene.CLEAR or self.eye.settling_wanted.is_set()
        if between_signings and watcher.sheet:
            self.eye.follow_daylight(watcher.sheet.brightness, frame.at, idle=not self.desk.awaited)

    def _tick(self) -> None:
        now = time.monotonic()
        self._next_tick = now + TICK
        notify("WATCHDOG=1")
        give_back_free_memory()
        if not self.desk.pins and not self.stopped.is_set():
            self._open_pins()
        if now >= self._crashed_until:
            self.desk.report("signing")

    def _open_pins(self) -> None:
        pins = self.settings.pins
        try:
            self.desk.attach(
                open_pins(pins.model_copy(update={"driver": "none"}) if self.desk.settings.shadow else pins)
            )
            self.desk.report("pins")
        except HardwareError as error:
            self.desk.report("pins", error)

    def _show_crash(self, why: str) -> None:
        self.desk.report("signing", why)
        self._crashed_until = time.monotonic() + CRASH_SHOWN
