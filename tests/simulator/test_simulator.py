"""Runs the simulator; main.c says what it demands, and CMakeLists.txt runs its mutants."""

import json

import pytest

from harness import build_dir, cli


def run(program, *arguments):
    """Demands a pass, and returns the lines of the output."""
    done = cli(*arguments, program=build_dir() / "tests/simulator" / program, timeout=1000)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.splitlines()


def tally(lines):
    """How often each thing happened."""
    return {name: int(count) for name, count in (word.split("=") for word in lines[-1].split())}


def test_short_rounds_reach_every_kind_of_event():
    counts = tally(run("simulator", "--rounds", 200))
    assert min(counts.values()) >= 2, counts


def test_long_rounds():
    assert tally(run("simulator", "--seed", 5000, "--rounds", 5, "--steps", 300))["restores"] > 25


def test_a_seed_repeats_its_round_whatever_ran_before():
    alone = run("simulator", "--verbose", "--seed", 6, "--rounds", 5)[:-1]
    after_others = run("simulator", "--verbose", "--rounds", 10)[:-1]
    assert len(alone) > 1000 and after_others[-len(alone):] == alone


def test_a_run_for_a_time_goes_on_after_its_rounds():
    assert tally(run("simulator", "--seconds", 2, "--steps", 0))["rounds"] > 1


@pytest.mark.threads
def test_with_threads():
    assert tally(run("simulator-threads", "--rounds", 4, "--steps", 150))["groups"] >= 20


def test_with_threads_on_each_database(database):
    counts = tally(run("simulator-threads", "--seed", 2000, "--steps", 300,
                       "--backend", json.dumps(database.backend(timeout="60s"))))
    assert counts["refusals"] >= 10, counts
