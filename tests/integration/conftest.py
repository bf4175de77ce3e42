"""Keeps these suites' files in memory, where there is room.

They kill processes and never the machine, so a flush to a disk would only cost time.
"""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

MEMORY = "/dev/shm"
PREFIX = "seq-test-"
ROOM = 4 << 30  # bytes, for all the suites that run at once


def memory_serves():
    """In a container it is often small, or cannot hold programs."""
    if not os.access(MEMORY, os.W_OK):
        return False
    status = os.statvfs(MEMORY)
    return status.f_bavail * status.f_frsize >= ROOM and not status.f_flag & os.ST_NOEXEC


def remove_abandoned(parent):
    """A run that was killed leaves its folder, which would take up memory until the next boot."""
    for folder in Path(parent).glob(f"{PREFIX}*-*"):
        pid = folder.name.removeprefix(PREFIX).split("-")[0]
        if not Path("/proc", pid).exists():
            shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session", autouse=True)
def scratch(tmp_path_factory):
    """Becomes TMPDIR, and so holds the database servers and the browser's profile."""
    tmp_path_factory.getbasetemp()  # so that pytest's own folders stay on the disk
    parent = MEMORY if memory_serves() else tempfile.gettempdir()
    remove_abandoned(parent)
    # Whatever cannot be removed at the end is abandoned, and the next suite removes it.
    with tempfile.TemporaryDirectory(prefix=f"{PREFIX}{os.getpid()}-", dir=parent,
                                     ignore_cleanup_errors=True) as folder, \
            pytest.MonkeyPatch.context() as patch:
        os.chmod(folder, 0o755)  # PostgreSQL may run under another account
        patch.setenv("TMPDIR", folder)
        patch.setattr(tempfile, "tempdir", folder)
        yield folder


@pytest.fixture
def tmp_path(request, scratch, tmp_path):
    """Pytest's own folder gets the files of a test that has failed."""
    if request.node.get_closest_marker("disk"):
        yield tmp_path
        return
    failures = request.session.testsfailed
    with tempfile.TemporaryDirectory(prefix="test-", dir=scratch) as folder:
        yield Path(folder)
        if request.session.testsfailed > failures:
            print(f"The files of {folder} are kept in {tmp_path}.")
            shutil.move(folder, tmp_path, copy_function=copy_unless_special)


def copy_unless_special(source, target):
    if os.path.isfile(source):
        shutil.copy2(source, target)
