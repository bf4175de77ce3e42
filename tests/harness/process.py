"""Ports, polling, threads and process trees."""

import contextlib
import os
import random
import shutil
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 60  # seconds; only ever spent when something is broken

_claims = []


def build_dir():
    return Path(os.environ.get("SEQ_BUILD_DIR", ROOT / "build")).resolve()


def find_program(name, *folders):
    """Looks in `folders`, on PATH and in sbin. A missing program fails the run."""
    path = os.pathsep.join([*map(str, folders), os.environ["PATH"], "/usr/sbin"])
    found = shutil.which(name, path=path)
    assert found, f"{name} is not installed; scripts/test installs it"
    return found


def free_port():
    """A loopback port that stays ours while its server restarts.

    It lies below the range that the kernel gives to outgoing connections, and an abstract
    socket named after it keeps parallel test runs off it.
    """
    while True:
        port = random.SystemRandom().randrange(12000, 32000)
        claim = socket.socket(socket.AF_UNIX)
        try:
            claim.bind(f"\0micro-seq-test-port-{port}")
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            claim.close()
            continue
        _claims.append(claim)
        return port


def wait_until(condition, what="the condition", timeout=PATIENCE):
    """Polls until `condition()` is true, and returns its value."""
    deadline = time.monotonic() + timeout
    pause = 0.002
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)
        pause = min(pause * 1.5, 0.05)
    return value


def in_parallel(count, work):
    """Runs work(0) to work(count - 1), each on its own thread, and returns their results."""
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, range(count)))


def _status(pid):
    """State and parent of a process. One that is gone reads as a zombie."""
    try:
        state, parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
    except (OSError, ValueError):
        return "Z", 0
    return state, int(parent)


def _signal_children(pid, number):
    # PostgreSQL's children each start a session, so a signal to the group misses them.
    children = [int(name) for name in os.listdir("/proc")
                if name.isdigit() and _status(name)[1] == pid]
    for child in children:
        with contextlib.suppress(ProcessLookupError):
            os.kill(child, number)
    return children


def freeze_tree(process):
    """Stops a process, then its children, which it returns."""
    process.send_signal(signal.SIGSTOP)
    wait_until(lambda: _status(process.pid)[0] in "TZ", "the process to freeze")
    return _signal_children(process.pid, signal.SIGSTOP)


def thaw_tree(process):
    _signal_children(process.pid, signal.SIGCONT)
    process.send_signal(signal.SIGCONT)


def kill_tree(process):
    freeze_tree(process)
    children = _signal_children(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
    wait_until(lambda: all(_status(child)[0] == "Z" for child in children), "children to die")
