"""Backends are merged, split, retired and added, and each prefix goes on from its latest code."""

import shutil

import pytest

from harness.clock import Clock
from sites import TWO, remove, site_fixture, to  # noqa: F401

pytestmark = pytest.mark.disk

ONE = {"main": "one.db"}


def draw_both(site):
    return site("next", "Q"), site("next", "Z")


def carry(site, **configuration):
    """Goes over to that configuration by export and import."""
    exported = site("export") + "\n"
    site.use(**configuration)("import", input=exported)


@pytest.mark.parametrize("before, after", [(TWO, ONE), (ONE, TWO)], ids=["merge", "split"])
@pytest.mark.parametrize("prefix", ["Q", "Z"])
def test_the_former_databases_go_on_only_above_the_new_ones(site, before, after, prefix):
    live = site("live").use(**before)
    assert draw_both(live) == ("Q0001", "Z0001")
    carry(live, **after)
    assert live("next", prefix) == f"{prefix}0002"
    assert "would_repeat" in live.use(**before).refusal("next", prefix)
    live("recover")
    assert live("next", prefix) == f"{prefix}0003"


def test_a_backend_that_is_gone_for_good_leaves_its_marks(site):
    live = site("live").use(**TWO)
    draw_both(live)
    exported = live("export") + "\n"
    assert (live("next", "Q"), live("next", "Q-")) == ("Q0002", "Q-0001")
    live.use(main="main.db")("import", input=exported)
    live("recover", "--margin", "0")
    assert (live("next", "Q"), live("next", "Q-")) == ("Q0003", "Q-0002")


@pytest.mark.parametrize("witness", ["common.witness", "stale.witness", "off"])
def test_a_stale_file_does_not_reopen_a_database_whose_name_has_passed_on(site, witness):
    live, stale = site("live").use(main="old.db"), site("stale", witness).use(main="old.db")
    assert [each("next", "Q") for each in (live, stale)] == ["Q0001", "Q0002"]
    live.use(main="new.db", old="old.db")("move")
    assert "another database that was backend main" in stale.refusal("move")
    for prefix in "Q", "Z":
        assert "would_repeat" in stale.refusal("next", prefix)
    assert draw_both(live) == ("Q0003", "Z0001")


def test_a_new_server_with_a_wrong_path_does_not_start_that_backend_again(site):
    live = site("live").use(**TWO)
    draw_both(live)
    assert "would_repeat" in site("new", "new.witness").use(
        **{**TWO, "billing": "biling.db"}).refusal("next", "Q")
    assert draw_both(live) == ("Q0002", "Z0002")


def test_a_clock_that_was_ahead_does_not_make_a_database_the_later_one(site, tmp_path):
    live = site("live").use(main="old.db")
    live("next", "Q", env=Clock(tmp_path, "2037-01-01T00:00:00+00:00").env)
    carry(live, main="new.db")
    assert live("next", "Q") == "Q0002"
    assert "would_repeat" in live.use(main="old.db").refusal("next", "Q")


def test_a_successor_stops_its_predecessor_in_a_witness_that_two_sites_share(site):
    shop, depot = site("shop").use(main="shop.db"), site("depot").use(main="depot.db")
    shop("next", "Q")
    depot("recover", "--forget")
    assert depot("next", "Q") == "Q0001"
    carry(shop, main="new.db")
    assert shop("next", "Q") == "Q0002"
    assert "would_repeat" in shop.use(main="shop.db").refusal("next", "Q")
    depot("recover", "--forget")
    assert (depot("next", "Q"), shop.use(main="new.db")("next", "Q")) == ("Q0002", "Q0003")


def test_what_was_forgotten_in_place_does_not_hold_up_a_successor(site, tmp_path):
    live = site("live").use(main="old.db")
    live("next", "Q", "size=5")
    remove(tmp_path, "old.db")
    live("recover", "--forget")
    assert live("next", "Q") == "Q0001"
    carry(live, main="new.db")
    assert live("next", "Q") == "Q0002"


@pytest.mark.parametrize("way", ["move", "import"])
def test_a_retired_database_stops_no_later_change(site, way):
    ledger = [{"match": "Q*", "ledger": True}]
    live = site("live").use(ledger, retired="retired.db")
    draw_both(live)
    if way == "move":
        live.use(ledger, main="main.db", retired="retired.db")("move")
    else:
        carry(live, rules=ledger, main="main.db")
    live.use(ledger, main="main.db")("delete", "Z", "force=true")
    assert live("next", "Q") == "Q0002"
    live.use([{**ledger[0], "backend": "billing"}], retired="main.db", billing="billing.db")("move")
    assert draw_both(live) == ("Q0003", "Z0001")
    assert '"open":3' in live("audit", "Q", "--json")


def test_deleting_what_a_move_left_behind_cancels_no_mark(site):
    live = site("live").use(main="main.db")
    live("next", "Q")
    live.use(**TWO)("move")
    exported = live("export", "--backend", "billing") + "\n"
    assert live("next", "Q") == "Q0002"
    live("delete", "id=1", "backend=main", "force=true")
    live.use(**{**TWO, "billing": "older.db"})("import", input=exported)
    assert "would_repeat" in live.refusal("next", "Q")


@pytest.mark.parametrize("export", ["latest", "older"])
def test_an_old_database_that_returns_beside_its_successor_waits_for_a_move(site, export):
    live = site("live").use(**TWO)
    draw_both(live)
    exported = live("export") + "\n"
    if export == "older":
        live("next", "Q")
    live.use(**ONE)("import", input=exported)
    if export == "older":
        live("recover")
    last = int(live("next", "Q")[1:])
    assert "move" in live.use(**{**TWO, "main": "absent.db"}, one="one.db").refusal("next", "Q")
    live.use(**{**TWO, **ONE})("move")
    assert draw_both(live) == (f"Q{last + 1:04}", "Z0002")


def test_an_edit_in_a_forgotten_clone_cancels_no_mark_of_its_original(site, tmp_path):
    live, clone = site("live").use(main="old.db"), site("clone").use(main="clone.db")
    live("next", "Q")
    shutil.copy(tmp_path / "old.db", tmp_path / "clone.db")
    clone("recover", "--forget")
    exported = live("export") + "\n"
    assert live("next", "Q") == "Q0002"
    clone("delete", "Q", "force=true")
    live.use(main="new.db")("import", input=exported)
    live("recover")
    assert live("next", "Q") == "Q0003"


def test_a_clone_that_is_imported_and_then_forgotten_takes_no_mark_with_it(site):
    live, clone = site("live").use(main="old.db"), site("clone").use(main="clone.db")
    live("next", "Q")
    carry(live, main="new.db")
    assert live("next", "Q") == "Q0002"
    clone("import", input=live("export") + "\n")
    clone("recover", "--forget")
    live.use(main="old.db")("recover")
    assert live("next", "Q") == "Q0003"


def test_each_part_of_a_split_awaits_the_other_witnesses(site):
    first, second = (site(name, f"{name}.witness").use(**ONE) for name in ("first", "second"))
    assert [first("next", "Z"), second("next", "Q"), first("next", "Z")][1] == "Q0001"
    exported = first("export") + "\n"
    assert second("next", "Q") == "Q0002"
    first.use(**TWO)("import", input=exported)
    second.use(**TWO)("next", "Z")
    assert "would_repeat" in first.refusal("next", "Q")
    second("recover", "--backend", "billing", "--margin", "0")
    assert first("next", "Q") == "Q0003"


def test_a_database_that_was_recovered_from_can_still_be_emptied_and_retired(site):
    live = site("live").use(main="old.db")
    live("next", "Q", "key=first")
    live.use(main="new.db")("recover")
    assert live("next", "Q") == "Q0002"
    live.use(main="new.db", old="old.db")("move")
    live.use(main="new.db")
    assert (live("next", "Q", "key=first"), live("next", "Q")) == ("Q0001", "Q0003")


def test_a_hold_hears_the_watches_of_every_earlier_database(site):
    live = site("live").use(main="0.db")
    for number in range(1, 4):
        assert live("next", "Q") == f"Q{number:04}"
        live.use(main=f"{number}.db")("recover")


def test_a_backend_can_be_renamed_and_then_replaced(site):
    live = site("live").use(**TWO)
    draw_both(live)
    live.use(to("billing"), renamed="main.db", billing="billing.db")("next", "Z")
    exported = live("export", "--backend", "renamed") + "\n"
    live.use(to("billing"), renamed="new.db", billing="billing.db")("import", input=exported)
    assert draw_both(live) == ("Q0002", "Z0003")


def replace_billing(live):
    exported = live("export", "--backend", "billing") + "\n"
    live.use([{"match": "R*", "backend": "billing"}], main="main.db", billing="new.db")
    live("import", input=exported)


def abandon_billing(live):
    live.use(main="main.db")("recover", "--margin", "0")


def take_billing_for_main(live):
    live.use(main="billing.db")("recover")


@pytest.mark.parametrize("first", ["old", "new"])
@pytest.mark.parametrize("change, prefix", [(replace_billing, "Q"), (abandon_billing, "Q"),
                                            (take_billing_for_main, "Z")])
def test_a_server_left_running_never_draws_beside_the_new_file(site, change, prefix, first):
    live = site("live").use(**TWO)
    draw_both(live)
    with live.serve() as old:
        assert old.ask("NEXT Y") == "OK Y0001"
        change(live)
        with live.serve() as new:
            # Each looks at the other's marks while the counters are still level.
            for server in new, old, new, old:
                server.ask("NEXT Y")
            servers = (old, new) if first == "old" else (new, old)
            replies = [server.ask(f"NEXT {prefix}") for server in servers * 3]
    codes = [reply for reply in replies if reply.startswith("OK")]
    assert codes == [f"OK {prefix}{number:04}" for number in range(2, 2 + len(codes))]
    assert sum("would_repeat" in reply for reply in replies) == 6 - len(codes) >= 3


def test_a_forced_edit_through_another_witness_does_not_revive_a_leftover(site):
    first, second = (site(name, f"{name}.witness").use(main="main.db") for name in "ab")
    assert [each("next", "Q") for each in (second, first)] == ["Q0001", "Q0002"]
    first.use(**TWO)("move")
    assert [each("next", "Q") for each in (second.use(**TWO), first)] == ["Q0003", "Q0004"]
    second("delete", "Q", "force=true")
    assert first("next", "Q") == "Q0001"


@pytest.mark.parametrize("forgotten", [[], ["--backend", "billing"]], ids=["both", "billing"])
def test_backends_that_have_started_again_are_still_one_site(site, tmp_path, forgotten):
    live = site("live").use(**TWO)
    live("init")
    live("recover", "--forget", *forgotten)
    assert draw_both(live) == ("Q0001", "Z0001")
    remove(tmp_path, "billing.db")
    live.use(to("invoices"), main="main.db", invoices="invoices.db")("recover", "--margin", "0")
    assert live("next", "Q") == "Q0002"


def test_backends_that_start_again_together_forget_a_retired_one(site):
    live = site("live").use(**ONE)
    draw_both(live)
    live.use(**TWO)("recover", "--forget")
    assert draw_both(live) == ("Q0001", "Z0001")


def test_a_backend_that_starts_again_takes_in_neither_its_past_nor_another_site(site):
    live, staging = site("live").use(**TWO), site("staging").use(main="staging.db")
    draw_both(live)
    staging("recover", "--forget")
    staging("next", "Z", "size=5")
    live.use(**{**TWO, "billing": "new.db"})("recover", "--forget", "--backend", "billing")
    assert draw_both(live) == ("Q0001", "Z0002")
    staging("update", "Z", "sequence=0", "force=true")
    live.use(to("billing"), main="main2.db", billing="new.db")("recover")
    assert live("next", "Z") == "Z0003"


def test_a_mark_that_a_move_has_answered_for_stops_nothing_again(site):
    first, second = (site(name, f"{name}.witness").use(main="main.db") for name in "ab")
    assert [each("next", "Q") for each in (first, second)] == ["Q0001", "Q0002"]
    first("delete", "Q", "force=true")
    first.use(**TWO)("move")
    second.use(**TWO)("move")
    assert [each("next", "Q") for each in (second, first)] == ["Q0001", "Q0002"]
