"""Another database takes a backend's place, and the former one's codes are not given again."""

import shutil

import pytest

from sites import put_over, site_fixture, to  # noqa: F401

pytestmark = pytest.mark.disk


@pytest.mark.parametrize("edited", [
    {"rules": to("b"), "a": "new.db", "b": "b.db"}, {"b": "b.db", "a": "new.db"}],
    ids=["a rule", "the order of the backends"])
def test_a_lost_database_is_recovered_while_its_sequence_is_sent_elsewhere(site, edited):
    live = site("live").use(a="a.db", b="b.db")
    live("init")
    assert live("next", "Q") == "Q0001"
    live.use(**edited)
    live("recover")
    live("move")
    assert live("next", "Q") == "Q0002"


@pytest.mark.parametrize("witness", ["common.witness", "off"])
def test_a_copy_of_one_backend_serves_as_another_only_with_an_identity_of_its_own(
        site, tmp_path, witness):
    live = site("live", witness).use(a="a.db")
    live("init")
    live("next", "Q")
    put_over(tmp_path, "a.db", "b.db")
    assert live("next", "Q") == "Q0002"
    live.use(to("b"), a="a.db", b="b.db")
    assert "copies of one database" in live.refusal("recover", "--backend", "b", "--margin", "0")
    assert "would_repeat" in live.refusal("next", "Q-new")
    live("recover", "--forget", "--backend", "b")
    live("move")
    assert live("next", "Q") == "Q0003"


def test_an_older_export_is_not_moved_on_as_if_it_were_current(site):
    live = site("live").use(a="a.db", b="b.db")
    live("init")
    live("next", "Q")
    exported = live("export") + "\n"
    assert live("next", "Q") == "Q0002"
    site("maker", "off").use(a="new.db")("import", input=exported)
    live.use(to("b"), a="new.db", b="b.db")
    assert "recover" in live.refusal("move")
    assert "would_repeat" in live.refusal("next", "Q")
    live("recover")
    live("move")
    assert live("next", "Q") == "Q0003"


def draw_past_a_clone(live, staging, folder):
    """Leaves Q at 2 in live.db, and at 1 in staging.db, which is a database of its own."""
    live.use(main="live.db")("next", "Q")
    shutil.copy(folder / "live.db", folder / "staging.db")
    staging.use(main="staging.db")("recover", "--forget")
    assert live("next", "Q") == "Q0002"
    assert staging("next", "Z") == "Z0001"


def test_forget_on_a_clone_does_not_excuse_it_to_another_witness(site, tmp_path):
    live = site("live")
    draw_past_a_clone(live, site("staging", "staging.witness"), tmp_path)
    assert "would_repeat" in live.use(main="staging.db").refusal("next", "Q")


@pytest.mark.parametrize("witness", ["common.witness", "staging.witness"])
def test_a_clone_that_is_restored_over_the_original_is_raised(site, tmp_path, witness):
    live = site("live")
    draw_past_a_clone(live, site("staging", witness), tmp_path)
    put_over(tmp_path, "staging.db", "live.db")
    assert "would_repeat" in live.refusal("next", "Q")
    live("recover", *(["--margin", 0] if witness != live.witness else []))
    assert live("next", "Q") == "Q0003"


def test_the_backup_of_another_backend_is_raised(site, tmp_path):
    live = site("live").use(main="live.db", other="other.db")
    live("init")
    assert live("next", "Q") == "Q0001"
    live("recover")  # so the witness has used the other database last
    put_over(tmp_path, "other.db", "live.db")
    assert "would_repeat" in live.use(main="live.db").refusal("next", "Q")
    live("recover")
    assert live("next", "Q") == "Q0002"


@pytest.fixture
def mixed_up(site, tmp_path):
    """Q is at 1 in backend b, and new.db is a backup of backend a."""
    live = site("live").use(to("b"), a="a.db", b="b.db")
    live("init")
    assert (live("next", "Q"), live("next", "Z")) == ("Q0001", "Z0001")
    shutil.copy(tmp_path / "a.db", tmp_path / "new.db")
    return live


def test_the_backup_of_another_backend_is_raised_at_a_new_address(mixed_up):
    live = mixed_up.use(b="new.db")
    assert "would_repeat" in live.refusal("next", "Q")
    live("recover")
    assert "move" in live.refusal("next", "Q")  # the real b may still be in use
    assert "recover --margin 0" in live.refusal("move")
    live("recover", "--margin", "0")
    assert live("next", "Q") == "Q0002"


def test_the_backup_of_another_backend_is_raised_beside_its_original(mixed_up):
    live = mixed_up.use(to("b"), a="a.db", b="new.db")
    assert "would_repeat" in live.refusal("next", "Q")
    assert "copies of one database" in live.refusal("recover")
    live("recover", "--forget", "--backend", "b")
    assert (live("next", "Q"), live("next", "Z")) == ("Q0002", "Z0002")


@pytest.mark.parametrize("name", ["main", "renamed"])
def test_a_database_that_was_replaced_does_not_come_back(site, name):
    live = site("live").use(main="old.db")
    live("next", "Q")
    live.use(main="new.db")("recover")
    assert live("next", "Q") == "Q0002"
    assert "would_repeat" in live.use(**{name: "old.db"}).refusal("next", "Q")


def test_two_databases_that_take_turns_each_go_on_from_the_other(site):
    live = site("live").use(main="old.db")
    live("next", "Q")
    exported = live("export") + "\n"
    live.use(main="new.db")("import", input=exported)
    assert live("next", "Q") == "Q0002"
    for file, code in [("old.db", "Q0003"), ("new.db", "Q0004")]:
        assert "would_repeat" in live.use(main=file).refusal("next", "Q")
        live("recover")
        assert live("next", "Q") == code


LEDGER = [{"match": "Q", "ledger": True}]
EDITS = {"delete": [("delete", "Q", "force=true")],
         "update": [("update", "Q", "sequence=0", "force=true")],
         "rewind": [("advance", "Q", "200"), ("rewind", "Q", "1", "reason=typo")]}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("origin", ["new", "copy"])
def test_an_edit_in_a_trial_database_cancels_no_mark(site, tmp_path, origin, edit):
    rules = LEDGER if edit == "rewind" else []
    live = site("live").use(rules, main="old.db")
    trial = site("trial", "trial.witness").use(rules, main="new.db")
    live("next", "Q")
    if origin == "copy":
        put_over(tmp_path, "old.db", "new.db")
        trial("recover", "--margin", "0")
    else:
        trial("next", "Q")
    for words in EDITS[edit]:
        trial(*words)
    assert live("next", "Q") == "Q0002"
    assert "would_repeat" in live.use(rules, main="new.db").refusal("next", "Q")
    live("recover", "--margin", "0")
    assert live("next", "Q") == "Q0003"


def test_no_rewind_takes_back_what_a_former_database_gave(site):
    live = site("live").use(LEDGER, main="old.db")
    trial = site("trial", "off").use(LEDGER, main="new.db")
    live("next", "Q", "size=4")
    trial("create", "Q")
    trial("advance", "Q", "200")
    live.use(LEDGER, main="new.db").refusal("rewind", "Q", "3", "reason=typo")
    live("rewind", "Q", "4", "reason=typo")
    assert live("next", "Q") == "Q0005"


def test_only_a_copy_that_has_all_its_marks_is_told_to_forget(site, tmp_path):
    one, two = (site(name, f"{name}.witness").use(to("b"), a="a.db", b="b.db")
                for name in ("one", "two"))
    one("init")
    assert [each("next", "Q") for each in (one, two, two)] == ["Q0001", "Q0002", "Q0003"]
    put_over(tmp_path, "a.db", "b.db")
    assert "--forget" not in one.refusal("recover", "--backend", "b")
    assert "--forget --backend b" in two.refusal("recover", "--backend", "b")
    two("recover", "--forget", "--backend", "b")
    two("move")
    assert two("next", "Q") == "Q0004"
