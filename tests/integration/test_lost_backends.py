"""One of several backends is lost for good, and each machine has a witness of its own."""

import pytest

from sites import TWO, remove, site_fixture, to  # noqa: F401

pytestmark = pytest.mark.disk

WITHOUT_BILLING = {
    "merged": {"main": "main.db"},
    "renamed": {"rules": to("invoices"), "main": "main.db", "invoices": "new.db"},
    "replaced": {**TWO, "billing": "new.db"},
}


def lose_billing(site):
    """Returns two machines that have drawn up to Q0004, and an export that was made at Q0002."""
    first, second = (site(name, f"{name}.witness").use(**TWO) for name in "ab")
    assert [each("next", "Q") for each in (first, second)] == ["Q0001", "Q0002"]
    exported = first("export", "--backend", "billing") + "\n"
    assert [each("next", "Q") for each in (first, second)] == ["Q0003", "Q0004"]
    remove(first.path.parent, "billing.db")
    return first, second, exported


@pytest.mark.parametrize("after, imports", [("merged", False), ("renamed", False),
                                            ("replaced", True)])
def test_a_backend_is_gone_only_once_every_witness_has_added_its_marks(site, after, imports):
    first, second, exported = lose_billing(site)
    newcomer = site("c", "c.witness")
    for each in first, second, newcomer:
        each.use(**WITHOUT_BILLING[after])
    if imports:
        newcomer("import", input=exported)
    for each in newcomer, first:
        assert "b.witness" in each.refusal("recover", "--margin", "0")
        assert "would_repeat" in each.refusal("next", "Q")
        each("next", "Z")
    second("recover", "--margin", "0")
    assert newcomer("next", "Q") == "Q0005"


def test_a_witness_adds_those_marks_only_on_the_same_file_and_for_all_backends(site):
    first, second, _ = lose_billing(site)
    after = {"main": "main.db", "spare": "spare.db"}
    first.use(**after).refusal("recover", "--margin", "0")
    with first.serve():
        second.use(to("spare"), **after).refusal("recover", "--margin", "0")
        second.use(**after).refusal("recover", "--margin", "0", "--backend", "spare")
        assert "would_repeat" in first.refusal("next", "Q")
        assert "a.witness" in second.refusal("recover", "--margin", "0")
    with second.serve():
        first("recover", "--margin", "0")
    first("move")
    assert first("next", "Q") == "Q0005"


def test_a_real_margin_stands_in_for_a_witness_that_is_lost(site):
    first, second, _ = lose_billing(site)
    remove(first.path.parent, "b.witness")
    for each in first, second:  # the new file of that name knows nothing
        assert "above 0" in each.use(main="main.db").refusal("recover", "--margin", "0")
    with second.serve():
        assert "b.witness" in first("recover", "--margin", "10")
    assert first("next", "Q") == "Q0014"


def test_a_witness_that_draws_from_the_backend_again_must_vouch_again(site):
    first, second = (site(name, f"{name}.witness").use(**TWO) for name in "ab")
    assert [each("next", "Q") for each in (first, second)] == ["Q0001", "Q0002"]
    second.use(**WITHOUT_BILLING["replaced"]).refusal("recover", "--margin", "0")
    assert second.use(**TWO)("next", "Q") == "Q0003"
    assert "b.witness" in first.use(**WITHOUT_BILLING["replaced"]).refusal(
        "recover", "--margin", "0")
    assert "would_repeat" in first.refusal("next", "Q")
