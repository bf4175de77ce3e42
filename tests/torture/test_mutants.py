"""The torture run catches servers that are broken on purpose, which CMakeLists.txt builds, and
those whose guards are turned off."""

import tempfile

import pytest

import torture
from harness.process import build_dir


def arguments(mutant, driver, fault):
    # Without pauses, the servers' transactions collide all the time.
    return [driver, f"--program={build_dir()}/bin/mutant-{mutant}", f"--only={fault}",
            "--workload=prefixes", "--codes=60000", "--faults=10", "--calm=0.05", "--pause=0"]


def broken_rules(folder, mutant, driver, fault):
    options = torture.parse_arguments(arguments(mutant, driver, fault))
    return {violation.rule for violation in torture.torture(driver, folder, options)}


def test_without_isolation_and_version_guard_codes_repeat(tmp_path):
    assert {"duplicate", "ledger"} <= broken_rules(tmp_path, "neither-guard", "mysql",
                                                   "kill-server")


@pytest.mark.parametrize("mutant", ["no-isolation", "no-version-guard"])
def test_either_guard_covers_for_the_other(tmp_path, mutant):
    assert broken_rules(tmp_path, mutant, "mysql", "kill-server") == set()


def test_a_reply_before_commit_repeats_codes(tmp_path):
    assert "duplicate" in broken_rules(tmp_path, "early-reply", "pgsql", "cut-before-commit")


@pytest.mark.parametrize("options", [
    "--off=witness --restores=1 --only=kill-server --workload=prefixes",
    "--off=overlap --faults=1 --only=kill-server --workload=series"])
def test_without_a_guard_codes_repeat(tmp_path, options):
    options = torture.parse_arguments(["sqlite", "--codes=500", *options.split()])
    assert "duplicate" in {each.rule for each in torture.torture("sqlite", tmp_path, options)}


def test_a_failed_run_says_so_and_keeps_its_history(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert torture.main(arguments("neither-guard", "sqlite", "kill-server")) == 1
    [history] = tmp_path.glob("*/history")
    output = capsys.readouterr().out
    assert "VIOLATION duplicate" in output and str(history.parent) in output
    assert "outcome='ok'" in history.read_text()
