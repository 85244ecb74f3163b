import errno
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from inkgate import Verifier
from inkgate.bundle.archive import Archive
from inkgate.cli.main import inkgate as command
from inkgate.cli.running import run
from inkgate.config import bundle_file
from inkgate.synthetic import SyntheticSigner
from inkgate.updates import shelf as shelves
from inkgate.updates.shelf import Shelf
from inkgate.updates.trust import ssh_keygen, trust
from releases import new_key, public, release, written

pytestmark = pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="openssh-client is not installed")


@pytest.fixture
def key(home):
    key = new_key("release")
    trust(home, public(key))
    return key


@pytest.fixture
def model(capsys, monkeypatch):
    """The command, in this process: starting one for each case would take most of the time."""

    def model(*arguments):
        monkeypatch.setattr(sys, "argv", ["inkgate", "model", *map(str, arguments)])
        monkeypatch.setattr("signal.signal", lambda *_: None)
        with pytest.raises(SystemExit) as ended:
            run(command)
        return subprocess.CompletedProcess(arguments, ended.value.code or 0, *capsys.readouterr())

    return model


@pytest.fixture
def installed(key, model):
    made = release(key)
    assert model("install", written(made)).returncode == 0
    return made


def serving(home):
    return Archive.read(bundle_file(home=home)).version


def assert_refused(result, cause):
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert cause in result.stderr


def test_an_installed_bundle_serves_and_nobody_enrols_again(verifier, hand, key, model, home):
    made = release(key)
    result = model("install", written(made))
    assert "signed by release" in result.stdout
    assert "own signatures rejected: 0 of 5, was 0" in result.stdout
    assert json.loads(model("show", "--json").stdout)["bundle"] == made.version
    assert Verifier().bundle.version == made.version
    assert Verifier().verify("ada", hand.sign(7)).decision == "accept"
    [(detail,)] = verifier.store.database.run("SELECT detail FROM log WHERE act = 'install-model'")
    assert json.loads(detail).items() >= {"bundle": made.version, "signed_by": "release"}.items()
    assert "already" in model("install", "new.inkgate").stdout


def for_another_purpose(key):
    made = release()
    return replace(made, signature=ssh_keygen("-Y", "sign", "-n", "git", "-f", key, sent=made.manifest_text).stdout)


FAULTS = {
    "unsigned": (lambda key: release(), "not signed"),
    "by a stranger": (lambda key: release(new_key("stranger")), "key that this counter trusts"),
    "another's signature": (lambda key: replace(release(), signature=release(key).signature), "altered"),
    "for another purpose": (for_another_purpose, "altered"),
    "a file added": (lambda key: replace(made := release(key), files=made.files | {"../../key": b""}), "altered"),
    "truncated": (lambda key: release(key).to_bytes()[:-2000], "cut short"),
    "empty": (lambda key: b"", "not a bundle"),
    "another format": (lambda key: release(key, format=99), "format 99"),
    "broken model": (lambda key: release(key, {"svm.onnx": b"no model"}), "does not run here"),
    "other scores": (lambda key: release(key, self_test=[0, 0]), "self-test"),
    "a level missing": (lambda key: release(key, levels={}), "does not run here"),
    "no thresholds": (lambda key: release(key, shift=float("nan")), "Calibrate"),
    "older": (lambda key: release(key, created="2020-01-01T00:00:00+00:00"), "--rollback"),
}


@pytest.mark.parametrize(("make", "cause"), FAULTS.values(), ids=FAULTS)
def test_a_faulty_bundle_gets_one_line_and_changes_nothing(key, model, home, bundle, make, cause):
    result = model("install", written(make(key)))
    assert_refused(result, cause)
    assert not result.stdout
    assert serving(home) == bundle.version
    assert not list(home.glob("models/*.inkgate"))


def test_a_counter_that_trusts_nobody_installs_nothing(model):
    assert_refused(model("install", written(release(new_key("release")))), "inkgate model trust")


def test_only_a_public_key_can_be_trusted_and_only_once(key, model, home):
    assert_refused(model("trust", key), "not an OpenSSH public key")
    Path("saved.pub").write_bytes(b"\xef\xbb\xbf" + public(key).read_bytes().strip() + b' at "HQ", *\r\n')
    assert model("trust", "saved.pub").returncode == 0
    assert (home / "allowed_signers").read_text().count("\n") == 1
    assert model("install", written(release(key))).returncode == 0


def test_a_bundle_that_does_clearly_worse_on_the_signers_here_is_refused(verifier, key, model, home, bundle):
    for seed in (1, 2, 3):
        verifier.enroll(f"signer {seed}", [SyntheticSigner(seed).sign(attempt) for attempt in range(3)], force=True)
    assert_refused(model("install", written(release(key, shift=-99))), "other people's not rejected: 12 of 12, was 0")
    assert_refused(model("install", written(release(key, shift=+99))), "own signatures rejected")
    assert serving(home) == bundle.version
    assert model("install", written(release(key, shift=0.3))).returncode == 0
    assert model("install", written(release(key, shift=+99)), "--force").returncode == 0


def test_going_back_is_explicit(installed, key, model, home, bundle):
    older = release(key, created="2020-01-01T00:00:00+00:00")
    assert model("install", written(older), "--rollback").returncode == 0
    listed = [line.split()[0] for line in model("list").stdout.splitlines()]
    assert listed == [older.version, installed.version, bundle.version]
    assert_refused(model("rollback", "2019-01-01-0123456789"), "no earlier bundle")
    assert installed.version in model("rollback").stdout
    assert serving(home) == installed.version
    assert bundle.version in model("rollback", bundle.version).stdout
    assert_refused(model("rollback"), "no earlier bundle")


def test_old_bundles_make_way(key, model, home, monkeypatch):
    monkeypatch.setattr(shelves, "MOST_KEPT", 1)
    for _ in range(3):
        model("install", written(made := release(key)))
    assert [path.stem for path in home.glob("models/*.inkgate")] == [made.version]


def test_a_bundle_that_rotted_on_the_card_can_be_replaced(installed, key, model, home):
    bundle_file(home=home).write_bytes(b"rot")
    assert_refused(model("show"), "damaged")
    assert model("install", written(installed)).returncode == 0
    assert serving(home) == installed.version


def test_two_updates_do_not_run_at_once(key, model, home):
    with Shelf(home).updating():
        assert_refused(model("install", written(release(key))), "Another update")


@pytest.mark.parametrize("writes", [0, 2])
def test_a_disk_that_fills_at_either_write_leaves_the_old_bundle(installed, key, model, home, monkeypatch, writes):
    syncs = iter(range(writes))

    def sync_until_full(_):
        if next(syncs, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", sync_until_full)
    assert_refused(model("install", written(release(key))), "No space left")
    assert serving(home) == installed.version


# Forks an install that is killed just before its first change to the shelf, then its second, and so on.
KILL_AT_EVERY_STEP = """
import itertools, os, signal, sys
from pathlib import Path
from inkgate.bundle.archive import Archive
from inkgate.config import bundle_file, home_folder
from inkgate.updates.installing import install
from inkgate.updates.shelf import Shelf

for step in itertools.count():
    if not (child := os.fork()):
        steps = itertools.count()
        def watch(event, arguments):
            if event in ("open", "os.chmod", "os.rename") and str(arguments[0]).endswith(".draft"):
                next(steps) < step or os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(watch)
        install(Archive.read(Path("new.inkgate")), Shelf(home_folder()), "default", str)
        os._exit(0)
    status = os.waitpid(child, 0)[1]
    print(Archive.read(bundle_file(home=home_folder())).version, flush=True)
    if not os.WIFSIGNALED(status):
        break
"""


def test_a_kill_at_any_step_leaves_the_old_bundle_and_the_next_try_clears_up(installed, key, home):
    written(made := release(key))
    result = subprocess.run([sys.executable, "-c", KILL_AT_EVERY_STEP], capture_output=True, text=True, timeout=300)
    *killed, finished = result.stdout.split()
    assert (set(killed), finished) == ({installed.version}, made.version), result.stderr
    assert len(killed) >= 4  # before and after each of two drafts
    assert not list(home.glob("models/.*"))
