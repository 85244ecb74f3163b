import os
import re
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import cv2
import pytest
from click.testing import CliRunner

from counter_rig import PipedCamera
from inkgate.cli.commands.doctor import doctor
from inkgate.counter import pins
from inkgate.counter.scenes import SIZE, blank_slip
from inkgate.diagnostics import doctor_hardware, doctor_system
from inkgate.settings import BackupSettings, PinSettings


@pytest.fixture(autouse=True)
def hurry(monkeypatch):
    monkeypatch.setattr(doctor_hardware, "SETTLING", 0)
    monkeypatch.setattr(doctor_hardware, "WAKING", 60)
    monkeypatch.setattr(doctor_hardware, "LIT_FOR", 0)
    monkeypatch.setattr(os, "environ", os.environ.copy())


def consult():
    result = CliRunner().invoke(doctor, catch_exceptions=False, standalone_mode=False)
    return result, {check: mark for mark, check in re.findall(r"^(\S+) +(\w+)", result.output, re.MULTILINE)}


def test_every_part_is_checked_whatever_else_fails(verifier, home):
    camera = PipedCamera(Path("camera").absolute())
    camera.stage.slip = cv2.GaussianBlur(blank_slip(), (0, 0), 3)  # it films nothing until the pipe is read
    (home / "inkgate.toml").write_text(f'[camera]\nkind = "usb"\ndevice = "{camera.pipe}"\nsize = {list(SIZE)}\n')
    (home / "key").write_text("0" * 64)
    result, marks = consult()
    camera.close()
    assert result.return_value == 1
    assert marks.keys() >= {"disk", "clock", "power", "glare"}
    expected = {"camera": "ok", "light": "ok", "focus": "FAIL", "bundle": "ok", "database": "FAIL", "backup": "FAIL"}
    assert marks.items() >= expected.items()
    assert "Clean the lens" in result.output


def test_each_light_is_lit_alone_and_the_relay_never(monkeypatch):
    settings = PinSettings(buzzer=23, relay=24)
    opened, seen = pins.open_pins(settings.model_copy(update={"driver": "none"})), []
    monkeypatch.setattr(doctor_hardware, "open_pins", lambda _: opened)
    # Only this module's clock: a thread that another test left may sleep too.
    clock = SimpleNamespace(sleep=lambda _: seen.append([name for name, lit in opened.lit().items() if lit]))
    monkeypatch.setattr(doctor_hardware, "time", clock)
    list(doctor_hardware.pins(settings, False, print))
    assert seen == [["green"], ["amber"], ["red"], ["buzzer"]]


@pytest.mark.parametrize(("flags", "said"), [("0x0", "no under"), ("0x50005", "now"), ("0x50000", "some time")])
def test_under_voltage_is_read_from_the_firmware(monkeypatch, tmp_path, flags, said):
    Path("vcgencmd").write_text(f"#!/bin/sh\necho throttled={flags}\n")
    Path("vcgencmd").chmod(0o755)
    os.environ["PATH"] = str(tmp_path)
    [finding] = doctor_hardware.power()
    assert (finding.good, said in finding.measured) == (flags == "0x0", True)


@pytest.mark.parametrize(
    ("folder", "days", "good"), [("/dev", 1, True), ("/dev", 3, False), (".", 1, False), ("missing", 1, False)]
)
def test_a_backup_must_be_recent_and_off_the_card(home, monkeypatch, folder, days, good):
    monkeypatch.setattr(doctor_system, "last_backup_age", lambda _: timedelta(days))
    [finding] = doctor_system.backup(home, BackupSettings(folder=folder))
    assert finding.good == good
