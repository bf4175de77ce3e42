"""The torture run catches servers that are broken on purpose, which CMakeLists.txt builds, and
those whose guards are turned off."""

import tempfile

import pytest

import torture
from harness.process import build_dir

# A witness would see these mutants' counters go back, and hold the backend for the rest of the run.
NO_WITNESS = "--off=witness"


def broken_rules(folder, driver, *arguments):
    options = torture.parse_arguments([driver, "--workload=prefixes", *arguments])
    return {violation.rule for violation in torture.torture(driver, folder, options)}


def mutant(name, fault):
    # Without pauses, the servers' transactions collide all the time.
    return [f"--program={build_dir()}/bin/mutant-{name}", f"--only={fault}", "--codes=60000",
            "--faults=10", "--calm=0.05", "--pause=0"]


def test_without_isolation_and_version_guard_codes_repeat(tmp_path):
    assert {"duplicate", "ledger"} <= broken_rules(
        tmp_path, "mysql", *mutant("neither-guard", "kill-server"), NO_WITNESS)


@pytest.mark.parametrize("name", ["no-isolation", "no-version-guard"])
def test_either_guard_covers_for_the_other(tmp_path, name):
    assert broken_rules(tmp_path, "mysql", *mutant(name, "kill-server")) == set()


def test_a_reply_before_commit_repeats_codes(tmp_path):
    assert "duplicate" in broken_rules(
        tmp_path, "pgsql", *mutant("early-reply", "cut-before-commit"), NO_WITNESS)


def test_releasing_the_number_of_an_open_transaction_repeats_it(tmp_path):
    options = torture.parse_arguments([
        "pgsql", "--workload=gapless", f"--program={build_dir()}/bin/mutant-early-release",
        "--codes=0", "--only=kill-server", "--faults=1", "--transactions=400"])
    assert "duplicate" in {each.rule for each in torture.torture("pgsql", tmp_path, options)}


def test_without_the_witness_a_restore_repeats_codes(tmp_path):
    assert "duplicate" in broken_rules(
        tmp_path, "sqlite", NO_WITNESS, "--restores=1", "--only=kill-server", "--codes=500")


def test_without_the_overlap_guard_the_run_fails_and_keeps_its_history(tmp_path, monkeypatch,
                                                                       capsys):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert torture.main(["sqlite", "--off=overlap", "--workload=series", "--only=kill-server",
                         "--faults=1", "--codes=500"]) == 1
    [history] = tmp_path.glob("*/history")
    output = capsys.readouterr().out
    assert "VIOLATION duplicate" in output and str(history.parent) in output
    assert "outcome='ok'" in history.read_text()
