"""Gapless numbers when an edit, an import or a new pattern comes between two draws."""

import pytest

from backups import command
from faults import as_lines, networked, outcome, sequence
from tickets import (audit, connect_fixture, draw, start_fixture, states,  # noqa: F401
                     wait_states)


def record(server):
    return server.call("page", prefix="P").data["records"][0]


def update(server, **fields):
    row = record(server)
    assert server.call("update", id=row["id"], version=row["version"], **fields).data


def stop_being_gapless(server, _):
    update(server, gapless="none")


SAY_IT_IS_USED = {
    "advance": lambda server, last: server.call("advance", prefix="P", sequence=last).data,
    "update": lambda server, last: update(server, sequence=last),
    "sheet": lambda server, last: command(server, "import", "--csv",
                                          input=f"prefix,sequence\nP,{last}\n"),
    "export": lambda server, last: command(server, "import",
                                           input=as_lines([sequence("P", last, id=7)])),
    "none": stop_being_gapless,
}


@pytest.mark.parametrize("database, way, last", [
    ("pgsql", "advance", 2), ("mysql", "advance", 5), ("pgsql", "update", 5), ("pgsql", "sheet", 2),
    ("mysql", "export", 5), ("mysql", "none", 2)], indirect=["database"])
def test_no_number_comes_back_that_is_said_to_be_used(start, database, connect, way, last):
    server, released, still_open = start(), connect(database), connect(database)
    assert [draw(server, each, "P") for each in (released, still_open)] == ["P0001", "P0002"]
    released.rollback()
    wait_states(server, "P", released=1, open=1)
    SAY_IT_IS_USED[way](server, last)
    still_open.rollback()
    for _ in range(2):
        assert draw(server, released, "P") == f"P{last + 1:04}"
        released.rollback()
    assert states(server, "P")["lost"] == 2
    assert not audit(server, "P")["complete"]
    assert server.call("ledger/confirm", prefix="P", code="P0001", lastCode="P0002").data
    assert audit(server, "P")["complete"]


@networked
def test_other_edits_leave_released_numbers_to_the_next_draw(start, database, connect):
    server, application = start(), connect(database)
    draw(server, application, "P")
    application.commit()
    draw(server, application, "P")
    application.rollback()
    wait_states(server, "P", confirmed=1, released=1)
    update(server, sequence=2, remark="posted back whole")
    assert server.call("advance", prefix="P", sequence=1).data
    assert draw(server, application, "P") == "P0002"


@networked
def test_numbers_come_back_again_after_a_rewind(start, database, connect):
    server, application = start(), connect(database)
    draw(server, application, "P")
    application.commit()
    assert server.call("advance", prefix="P", sequence=1000).data
    assert server.ask("REWIND P 1 reason=typo").startswith("OK")
    for _ in range(2):
        assert draw(server, application, "P") == "P0002"
        application.rollback()


def define(server, settings):
    assert (reply := server.ask(f"DEFINE bill {settings}")).startswith("OK"), reply


@networked
def test_a_ticket_repeats_its_draw_after_a_new_pattern_but_not_for_another_date(start, database,
                                                                                connect):
    server = start()
    define(server, "pattern=A-{yyyy}-{n:1} gapless=serial")
    request = f"NEXT series=bill ticket={connect(database).ticket()} date="
    assert server.ask(request + "2025-12-30") == "OK A-2025-1"
    define(server, "version=1 pattern=B-{yyyy}-{n:1}")
    assert server.ask(request + "2025-12-30") == "OK A-2025-1"
    refusal = server.ask(request + "2026-01-02")
    assert outcome(refusal) == "key_reused" and "roll back" in refusal


@networked
def test_a_number_left_under_a_passing_pattern_is_a_hole(start, database, connect):
    server, application = start(), connect(database)
    define(server, "pattern=A-{n:1} gapless=serial")
    assert draw(server, application, series="bill") == "A-1"
    application.commit()
    define(server, "version=1 pattern=B-{n:1}")
    assert draw(server, application, series="bill") == "B-2"
    application.rollback()
    define(server, "version=2 pattern=A-{n:1}")
    assert draw(server, application, series="bill") == "A-3"
    application.commit()
    assert not server.call("ledger/audit", series="bill").data["complete"]
    assert server.call("ledger/void", prefix="B-", code="B-2", reason="new pattern").data
    assert server.call("ledger/audit", series="bill").data["complete"]


@networked
def test_a_series_that_returns_to_a_sequence_goes_on_above_what_it_released(start, database,
                                                                            connect):
    server, application = start(), connect(database)
    bill = {"series": "bill", "date": "2025-12-30"}
    define(server, "pattern=B{yyyy}{MM}-{n:1} restart=yearly gapless=serial")
    assert draw(server, application, **bill) == "B202512-1"
    application.rollback()
    define(server, "version=1 unset=restart")
    assert draw(server, application, **bill) == "B202512-2"
    application.commit()
    define(server, "version=2 restart=yearly")
    assert [draw(server, application, **bill) for _ in range(2)] == ["B202512-3", "B202512-4"]
