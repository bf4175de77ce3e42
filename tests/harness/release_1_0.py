"""The real release 1.0, built from this repository's history once for each build folder."""

import fcntl
import functools
import os
import subprocess

from .process import ROOT, build_dir, find_program

COMMIT = "6d71854a88bf418f7aa2fa25f582cbfbd6b6c1f7"


class Release:
    def __init__(self, source):
        self.source, self.build = source, source / "build"
        self.program = self.build / "bin" / "micro-seq"
        (self.library,) = self.build.glob("lib*/**/libmicroseq.so")
        self.libraries = self.library.parent
        self.modules = self.libraries / "micro-seq"


def _run(*command, failure="release 1.0 does not build"):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, f"{failure}:\n{done.stdout}{done.stderr}"


def _build(folder):
    archive = folder / "source.tar"
    _run(find_program("git"), "-C", ROOT, "archive", "--output", archive, COMMIT,
         failure=f"These tests build release 1.0 from commit {COMMIT[:7]}, which a shallow clone "
                 "or a source archive lacks. Run `git fetch --unshallow`, or test in a full clone")
    _run("tar", "-xf", archive, "-C", folder)
    _run("cmake", "-S", folder, "-B", folder / "build", "-DBUILD_TESTING=OFF",
         "-DCMAKE_BUILD_TYPE=Debug")
    _run("cmake", "--build", folder / "build", "--parallel", os.cpu_count())


@functools.cache
def release_1_0():
    folder = build_dir() / "release-1.0"
    folder.mkdir(exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # CTest runs several suites at once
        if not (folder / "built").exists():
            _build(folder)
            (folder / "built").touch()
    return Release(folder)
