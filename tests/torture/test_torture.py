"""A brief run of the real program: every workload, fault and kind of restore at least once."""

import pytest

import torture
from harness import DRIVERS


@pytest.mark.threads
@pytest.mark.parametrize("driver", DRIVERS)
def test_no_promise_is_broken(driver):
    assert torture.main([driver, "--codes=30000"]) == 0


@pytest.mark.parametrize("driver", [
    pytest.param(driver, marks=[pytest.mark.threads] if driver == "sqlite" else [])
    for driver in DRIVERS])
def test_no_restore_repeats_a_code(driver):
    assert torture.main([driver, "--codes=30000", "--restores=5"]) == 0
