"""A brief run of the real program: every workload, and every fault at least once."""

import pytest

import torture
from harness import DRIVERS

pytestmark = pytest.mark.threads


@pytest.mark.parametrize("driver", DRIVERS)
def test_no_promise_is_broken(driver):
    assert torture.main([driver, "--codes=30000"]) == 0
