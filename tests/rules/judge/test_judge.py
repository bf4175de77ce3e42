"""Runs the property test of "one code, one draw"; main.c says what it demands."""

import json
import os

import pytest

from harness import build_dir, cli
from harness.release_1_0 import release_1_0

AS_1_0 = ("--as-1.0", "--seed", 2, "--rounds", 20)


def judge(*arguments, env=None):
    return cli(*arguments, program=build_dir() / "tests/rules/judge", env=env, timeout=500)


def tally(done):
    """Demands a pass, and returns how often each thing happened."""
    assert done.returncode == 0, done.stdout + done.stderr
    return {name: int(count) for name, count in (word.split("=") for word in done.stdout.split())}


def test_in_memory():
    counts = tally(judge("--rounds", 60))
    assert min(counts.values()) >= 20, counts


@pytest.mark.threads
def test_in_memory_briefly():
    assert tally(judge("--seed", 1000, "--rounds", 4))["groups"] >= 20


def test_on_each_database(database):
    # The judge is linked with the driver in memory, which exports the same name as every driver.
    options = os.environ.get("ASAN_OPTIONS", "") + ":detect_odr_violation=0"
    counts = tally(judge("--seed", 2000, "--steps", 300,
                         "--backend", json.dumps(database.backend(timeout="60s")),
                         env={"ASAN_OPTIONS": options}))
    assert counts["refusals"] >= 10, counts


def test_release_1_0_fails_where_this_one_passes():
    assert tally(judge(*AS_1_0))["refusals"] >= 20
    done = judge(*AS_1_0, env={"LD_LIBRARY_PATH": str(release_1_0().libraries)})
    assert done.returncode == 1 and done.stdout.endswith(" was printed twice\n"), done.stdout
