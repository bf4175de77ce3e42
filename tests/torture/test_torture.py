"""A brief run of the real program: every workload, fault and kind of restore at least once."""

import pytest

import torture
from harness import DRIVERS


@pytest.mark.threads
@pytest.mark.parametrize("driver", DRIVERS)
def test_no_promise_is_broken(driver):
    assert torture.main([driver, "--codes=30000", "--callers=10"]) == 0


@pytest.mark.parametrize("driver, witness", [
    pytest.param("sqlite", [], id="sqlite", marks=pytest.mark.threads),
    pytest.param("pgsql", [], id="pgsql"),
    pytest.param("mysql", ["--shared-witness"], id="mysql-shared-witness")])
def test_no_restore_repeats_a_code(driver, witness):
    assert torture.main([driver, "--codes=30000", "--restores=5", *witness]) == 0
