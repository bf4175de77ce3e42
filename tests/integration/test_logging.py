"""The log: one line an event, at a chosen level, with every edit and without any secret."""

import re

import pytest

from frontends import PLUGINS, Session, frontends
from harness import free_port, wait_until
from harness.database import PASSWORD

SECRET = "the-admins-secret-0123456789"
TOKENS = [{"name": "root", "secret": SECRET, "role": "admin"}]
LEVELS = ["error", "warn", "info", "debug"]


def events(server):
    """The (level, message) of each line after `ready`. Every line must have the same form."""
    lines = [re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ (\w+) ([^\x00-\x1f\x7f-\x9f]+)", line)
             for line in server.log.splitlines()]
    assert all(lines), server.log
    found = [line.groups() for line in lines]
    return found[found.index(("info", "ready")) + 1:]


def edits(server):
    return [message for _, message in events(server) if message.startswith("edit by ")]


@pytest.mark.parametrize("level", [*LEVELS, None])
def test_a_level_hides_those_below_it(serve, sqlite, level):
    server = serve(sqlite, rules=[{"match": "*", "overflow": "refuse"}],
                   **({"log_level": level} if level else {}))
    assert server.call("create", prefix="A").data  # info
    assert server.call("generate", prefix="A", size=9500).data  # warn
    assert server.call("next", prefix="").error == "invalid"  # debug
    sqlite.sql("ALTER TABLE mdm_sequence DROP COLUMN remark")
    assert server.call("next", prefix="A").error == "internal"  # error
    assert {found for found, _ in events(server)} == set(LEVELS[:LEVELS.index(level or "info") + 1])


@pytest.mark.parametrize("plugin", PLUGINS)
def test_each_edit_is_logged_with_its_author_and_nothing_else_is(serve, sqlite, plugin):
    server = serve(sqlite, frontends=frontends(), tokens=TOKENS,
                   rules=[{"match": "INV", "ledger": True}])
    with Session(server, plugin, SECRET) as session:
        for operation, params, mentioned in [
            ("create", {"prefix": "ORD", "sequence": 41}, ["ORD", "41"]),
            ("advance", {"prefix": "ORD", "sequence": 700}, ["ORD", "formerSequence=41", "700"]),
            ("update", {"id": 1, "version": 1, "prefix": "PO", "force": "true"}, ["ORD", "PO"]),
            ("delete", {"id": 1, "force": "true"}, ["PO"]),
            ("next", {"prefix": "INV"}, None),
            ("ledger/void", {"prefix": "INV", "code": "INV0001", "reason": "torn"}, ["INV0001"]),
            ("info", {"prefix": "INV"}, None),
        ]:
            before = len(edits(server))
            assert session.run(operation, **params) == "ok", session.text
            added = edits(server)[before:]
            assert len(added) == bool(mentioned), (operation, added)
            for word in mentioned or []:
                assert added[0].startswith("edit by root: ") and word in added[0], operation
        assert session.run("create", prefix="INV") == "duplicate"
    assert len(edits(server)) == 5


def test_a_callers_text_cannot_start_a_line(serve, sqlite):
    server = serve(sqlite, log_level="debug")
    forged = "x\r\n2026-01-01T00:00:00Z error forged\x1b[2J\u2028\x85%s%n"
    assert server.call("create", prefix="A\u2028B%n").data
    server.call("update", id=1, remark=forged, seqName=forged)
    server.call("advance", prefix="A", sequence=5, reason=forged)
    server.call("next", series=forged, **{forged: 1})
    server.call("page", backend=forged)
    assert "reload refused" in server.reload({**server.config, forged: 1})
    assert edits(server) and not [text for _, text in events(server) if text.startswith("forged")]


@pytest.mark.parametrize("driver", ["pgsql", "mysql"])
def test_an_outage_takes_a_few_lines(serve, new_database, driver):
    database = new_database(driver)
    server = serve(database)
    assert server.call("next", prefix="A").data
    before = len(events(server))
    database.server.crash()
    with server.line() as client:
        for number in range(8):
            assert client.ask(f"NEXT P{number}-").startswith("ERR un")
            assert client.ask("LIST").startswith("ERR unavailable")
        database.server.start()
        wait_until(lambda: client.ask("NEXT A") == "OK A0002", "service to resume")
    server.wait_log("up again")
    first, *_, last = logged = events(server)[before:]
    assert len(logged) <= 4, server.log
    assert first[0] == "error" and first[1].startswith("backend main is down: ")
    assert last == ("warn", "backend main is up again")


def test_refused_requests_do_not_flood_it(serve, sqlite):
    server = serve(sqlite, tokens=TOKENS, rules=[{"match": "FULL", "overflow": "refuse"}])
    with server.line(token=SECRET) as client, server.line() as stranger:
        for command in ("NEXT WEB1", "ADVANCE WEB 10000", "ADVANCE FULL 9900"):
            client.ok(command)
        before = len(events(server))
        for _ in range(200):
            assert client.ask("NEXT WEB").startswith("ERR overlap")
            client.ask("NEXT FULL")
            assert stranger.ask("AUTH guess").startswith("ERR unauthorized")
        sqlite.sql("ALTER TABLE mdm_sequence DROP COLUMN remark")
        for _ in range(10):
            assert client.ask("NEXT A").startswith("ERR")
    assert len(events(server)) - before <= 6, server.log


def test_no_secret_reaches_the_log_or_a_reply(serve, new_database):
    wrong = "a-wrong-secret-0123456789"
    pgsql, mysql = new_database("pgsql"), new_database("mysql")
    backends = [pgsql.backend(), pgsql.backend("closed", port=free_port()),
                pgsql.backend("pgsql", password=wrong), mysql.backend("mysql", password=wrong)]
    server = serve(*backends, frontends=frontends(), tokens=TOKENS, log_level="debug")
    seen = []
    for plugin in PLUGINS:
        with Session(server, plugin, SECRET) as session:
            for backend in backends:
                session.run("page", backend=backend["name"])
                seen.append(session.text)
            assert session.run("backend/list") == "ok"
            seen.append(session.text)
    for plugin in ("line", "resp"):
        with Session(server, plugin) as session:
            for words in (["AUTH", wrong], ["AUTH", f"{wrong}=x"], ["AUTH", "a", "b", wrong],
                          ["HELLO", "3", "AUTH", "default", wrong]):
                assert session.command(*words) != "ok"
                seen.append(session.text)
    seen.append(server.call("page", wrong).text)
    with server.http(token=SECRET) as client:
        seen += [client.get(path).text for path in ("/metrics", "/readyz?backend=mysql")]
    for secret in (f" {wrong}", [wrong], "${" + wrong):
        assert "refused" in server.reload({**server.config,
                                           "tokens": [{**TOKENS[0], "secret": secret}]})
    assert events(server)
    for text in (*seen, server.log):
        assert not any(secret in text for secret in (SECRET, wrong, PASSWORD)), text
