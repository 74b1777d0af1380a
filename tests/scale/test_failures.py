"""Whatever stops a run, the earlier model stays."""

import errno
import os
import signal
import subprocess
import sys

import pytest
from reference import random_lines

import burstlm
from burstlm.base import memory

EARLIER = b"the earlier model"
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and file size limits")


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "work"
    folder.mkdir()
    (folder / "text.txt").write_text("\n".join(random_lines(0, lines=800, words=100)))
    (folder / "m.blm").write_bytes(EARLIER)
    return folder


def train(folder):
    burstlm.train_to_file(
        folder / "m.blm", folder / "text.txt", 3, tokens="whitespace", static=True
    )


def is_untouched(folder):
    names = sorted(path.name for path in folder.iterdir())
    return names == ["m.blm", "text.txt"] and (folder / "m.blm").read_bytes() == EARLIER


@posix
@pytest.mark.parametrize(
    "size, message",
    [(2_000, "--temp-dir"), (30_000, "--temp-dir"), (75_000, "earlier file is unchanged")],
)
def test_a_full_disk(cramped, folder, monkeypatch, size, message):
    import resource

    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # Python would leave it cut short.
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with cramped(), pytest.raises(burstlm.BurstlmError, match=message):
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            train(folder)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert is_untouched(folder)


@posix
def test_space_is_claimed_before_a_map_is_written(cramped, folder, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "posix_fallocate", full, raising=False)
    with cramped(), pytest.raises(burstlm.BurstlmError, match="No space left"):
        train(folder)
    assert is_untouched(folder)


def test_systems_that_cannot_claim_space_write_zeros(cramped, folder, monkeypatch):
    train(folder)
    expected = (folder / "m.blm").read_bytes()
    monkeypatch.delattr(os, "posix_fallocate", raising=False)
    with cramped():
        train(folder)
    assert (folder / "m.blm").read_bytes() == expected


def test_ctrl_c_at_any_stage(cramped, folder, monkeypatch):
    calls, stop_at = [], None

    def relieve():
        calls.append(None)
        if len(calls) == stop_at:
            raise KeyboardInterrupt

    monkeypatch.setattr(memory, "relieve", relieve)
    with cramped(window=30_000):
        train(folder)
    (folder / "m.blm").write_bytes(EARLIER)
    for stop_at in range(len(calls), 0, -len(calls) // 6):  # noqa: B007
        calls.clear()
        with cramped(window=30_000), pytest.raises(KeyboardInterrupt):
            train(folder)
        assert is_untouched(folder)


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_while_saving(folder, name):
    script = (
        "import os, signal; from burstlm.cli.app import main\n"
        f"os.fsync = lambda file: signal.raise_signal(signal.{name})\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "main('train text.txt -o m.blm --static --tokens whitespace'.split())"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True)
    assert (folder / "m.blm").read_bytes() == EARLIER and b"Traceback" not in run.stderr
    if name == "SIGKILL":
        assert run.returncode == -signal.SIGKILL
    else:
        assert run.returncode == 128 + getattr(signal, name) and is_untouched(folder)


def test_a_read_only_model_is_not_replaced(folder, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: path != folder / "m.blm")  # Even for root.
    with pytest.raises(burstlm.BurstlmError, match="read-only"):
        train(folder)
    assert is_untouched(folder)


def test_a_file_in_use_is_not_blamed_on_the_disk(folder, monkeypatch):
    def in_use(*arguments):
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(type(folder), "replace", in_use)
    with pytest.raises(burstlm.BurstlmError, match="while it is in use"):
        train(folder)
    assert is_untouched(folder)
