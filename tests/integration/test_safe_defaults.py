"""With default settings, no request stalls a backend, reaches the wrong rows or leaks."""

import contextlib
import json
import shutil
import sqlite3
import subprocess

import pytest

from faults import Traffic, in_time, together
from harness import binary, cli, free_port, wait_until, write_config
from harness.callers import ALL_FRONTENDS, PLUGINS, caller, refused

ADMIN = {"name": "ops", "secret": "ops", "role": "admin"}
ACME = {"name": "acme", "secret": "acme", "role": "admin", "tenant": "acme"}
WEB = {"name": "web", "secret": "web", "role": "admin", "match": "WEB"}


def stores(count):
    return [str(number) for number in range(count)]


def test_a_null_or_misspelt_tenant_never_passes_for_none(serve, sqlite):
    server = serve(sqlite)
    row = server.call("create", prefix="A").data
    for operation in ("next", "generate", "create", "advance", "limit", "ledger/void"):
        reply = server.call(operation, prefix="A", tenant=None)
        assert reply.error == "invalid" and "tenant" in reply.msg, reply
    assert server.call("series/define", name="s", pattern="{n:4}", tenant=None).error == "invalid"
    assert server.call("page", tenantId="acme").error == "invalid"
    assert row["tenant"] is None
    assert server.call("update", **row | {"remark": "seen"}).data["remark"] == "seen"
    assert sqlite.counter("A") == 0


@pytest.mark.parametrize("plugin", PLUGINS)
def test_every_front_end_refuses_an_empty_or_misspelt_tenant(serve, sqlite, plugin):
    call = caller(serve(sqlite, frontends=ALL_FRONTENDS), plugin)
    for operation in ("next", "page", "info"):
        for name, value in (("tenant", ""), ("tenantId", "acme")):
            with refused("invalid", name):
                call(operation, prefix="A", **{name: value})


def test_a_probe_with_a_misspelt_backend_does_not_answer_for_another(serve, sqlite):
    server = serve(sqlite, {"name": "far", "driver": "sqlite", "path": "absent/seq.db"})
    server.line().ok("NEXT A")
    assert server.http().get("/readyz?backend=far").status == 503
    assert server.http().get("/readyz?name=far").error == "invalid"


@pytest.mark.parametrize("pattern", ["R-{store}-{n:5}", "R{store}{n:5}"])
def test_the_longest_list_of_values_holds_up_no_draw(serve, sqlite, pattern):
    """Neither the definitions nor the draws beside them come near the backend's timeout."""
    server = serve(sqlite, tokens=[ADMIN, ACME])
    with Traffic(1, lambda _: server.call("next", "ops", prefix="A").data):
        for name, dry_run in (("one", True), ("one", False), ("two", False)):
            with in_time():
                series = server.call("series/define", "acme", name=name, pattern=pattern,
                                     vars={"store": ",".join(stores(10_000))}, dryRun=dry_run).data
    assert len(series["vars"]["store"]) == 10_000 and series["warnings"]


def test_a_longer_list_is_refused(serve, sqlite, tmp_path):
    reply = serve(sqlite).call("series/define", name="s", pattern="R-{store}-{n:5}",
                               vars={"store": ",".join(stores(10_001))})
    assert reply.error == "invalid" and "10000" in reply.msg
    series = {"name": "s", "pattern": "R-{store}-{n:5}", "vars": {"store": stores(10_001)}}
    path = write_config(tmp_path / "c.yaml", {"backends": [sqlite.backend()], "series": [series]})
    done = cli("check", "-c", path)
    assert done.returncode == 2 and "10000" in done.stderr


def test_a_request_has_at_most_a_hundred_variables(serve, sqlite):
    reply = serve(sqlite).call("next", series="s", vars={f"v{n}": "x" for n in range(101)})
    assert reply.error == "invalid" and "at most 100 " in reply.msg


@pytest.mark.threads
def test_a_reload_with_long_lists_leaves_the_server_serving(serve, sqlite):
    server = serve(sqlite)
    series = [{"name": name, "pattern": "R-{store}-{n:5}", "vars": {"store": stores(10_000)}}
              for name in ("one", "two")]
    assert "reloaded" in server.reload({**server.config, "series": series})
    assert server.http().get("/healthz").status == 200
    assert server.call("next", series="one", vars={"store": "9999"}).data == "R-9999-00001"
    server.wait_log("warn series one ")


def test_a_thousand_alike_series_have_a_few_warnings_each_and_a_count(serve, sqlite):
    server = serve(sqlite, series=[{"name": f"s{number:03}", "pattern": "R-{n:5}"}
                                   for number in range(1000)])
    reply = server.call("series/page", size=1000)
    assert len(reply.data["records"]) == 1000 and len(reply.body) < 2_000_000
    for record in reply.data["records"]:
        assert 1 <= len(record["warnings"]) <= 7 and " more " in record["warnings"][-1]
    *shown, rest = server.call("series/info", name="s000").data["warnings"]
    assert len(shown) == 5 and rest == "series s000 has 994 more such warnings"


def test_an_export_that_nobody_reads_holds_no_snapshot(serve, sqlite):
    server = serve(sqlite)
    together(server, *(f"NEXT P{number}-" for number in range(1000)))  # more than a pipe holds

    def log_is_emptied():
        with contextlib.closing(sqlite3.connect(sqlite.path, timeout=0)) as connection:
            return connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0

    with subprocess.Popen([binary(), "export", "-c", server.config_path],
                          stdout=subprocess.PIPE) as export:
        first = export.stdout.readline()
        server.line().ok("NEXT P0-")
        server.stop()
        wait_until(log_is_emptied, "a checkpoint to pass the export")
        assert export.poll() is None
        lines = [json.loads(line) for line in (first, *export.stdout)]
    assert export.returncode == 0
    assert [line["sequence"] for line in lines if line["type"] == "sequence"] == [1] * 1000


def test_an_overlap_tells_a_confined_token_nothing_of_the_other_sequence(serve, sqlite):
    server = serve(sqlite, tokens=[ADMIN, WEB])
    server.call("advance", "ops", prefix="WEB1", sequence=737).data
    server.call("advance", "web", prefix="WEB", sequence=10_000).data
    for operation in ("next", "preview"):
        reply = server.call(operation, "web", prefix="WEB")
        assert reply.error == "overlap" and "WEB1" not in reply.msg and "737" not in reply.msg
        assert "prefix WEB1 " in server.call(operation, "ops", prefix="WEB").msg


def test_a_confined_token_lists_only_the_series_and_tenants_that_it_can_use(serve, database):
    server = serve(database, tokens=[ADMIN, WEB], series=[{"name": "pay", "pattern": "PAY{n:4}"},
                                                          {"name": "web", "pattern": "WEB{n:4}"}])
    ops, web = caller(server, token="ops"), caller(server, token="web")
    ops("define", name="secret", pattern="WEB1{n:4}")
    ops("next", prefix="WEB", tenant="shop")
    ops("next", prefix="PAY", tenant="bank")
    assert "secret" in str(ops("series_info", name="web")["warnings"])
    assert [(each["name"], each["warnings"]) for each in web("series_page")] == [("web", [])]
    assert server.call("series/page", "web").data["total"] == 1
    for name in ("pay", "secret"):
        with refused("not_found"):
            web("series_info", name=name)
    assert [each["name"] for each in ops("tenants")] == ["bank", "shop"]
    assert [each["name"] for each in web("tenants")] == ["shop"]


def test_a_tenant_sees_no_path_of_a_former_database(serve, sqlite, new_database):
    server = serve(sqlite, tokens=[ADMIN, ACME])
    server.call("next", "acme", prefix="A").data
    other = new_database("sqlite")
    serve(other).call("next", prefix="B").data
    server.restart({**server.config, "backends": [other.backend()]})
    reply = server.call("next", "acme", prefix="A")
    assert reply.error == "would_repeat" and "/" not in reply.msg


@pytest.mark.parametrize("driver", ["sqlite", "pgsql", "mysql"])
def test_a_tenant_sees_no_address_of_a_database_that_is_down(serve, tmp_path, driver):
    place = ({"path": str(tmp_path / "absent/seq.db")} if driver == "sqlite"
             else {"host": "127.0.0.1", "port": free_port(), "database": "seq"})
    server = serve({"name": "main", "driver": driver, **place}, tokens=[ADMIN, ACME])
    address = "absent" if driver == "sqlite" else "127.0.0.1"
    assert address in server.call("next", "ops", prefix="A").msg
    for operation, params in (("next", {"prefix": "A"}), ("next", {"series": "s"}), ("page", {}),
                              ("series/page", {}), ("tenant/page", {}), ("backend/list", {})):
        assert address not in server.call(operation, "acme", **params).text
    assert address not in server.http(token="acme").get("/readyz?backend=main").text


@pytest.mark.parametrize("value", ["{", "", "[]", '{"max":"many"}'])
def test_a_damaged_record_of_limits_stops_its_own_sequence(serve, database, value):
    server = serve(database)
    server.line().ok("LIMIT SHUT max=0")
    database.sql("UPDATE micro_seq_meta SET value = %s WHERE kind = 'details'", [value])
    first, damaged, last = together(server, "NEXT A", "NEXT SHUT", "NEXT A")
    assert (first, last) == ("OK A0001", "OK A0002")
    for line in (damaged, server.ask("SHOW SHUT"), server.ask("LIMIT SHUT closed=true")):
        assert line.startswith("ERR internal ") and "details" in line and "SHUT" in line
    assert database.counter("SHUT") == 0


def test_a_damaged_state_of_the_database_stops_its_draws(serve, sqlite):
    server = serve(sqlite)
    server.line().ok("NEXT A")
    sqlite.sql("""UPDATE micro_seq_meta SET value = '{"hold":', revision = revision + 1 """
               "WHERE kind = 'database' AND name = 'state'")
    for _ in ("running", "restarted"):
        reply = server.call("next", prefix="A")
        assert reply.error == "internal" and "state" in reply.msg, reply
        server.restart()
    assert sqlite.counter("A") == 1


def test_a_damaged_series_is_named_and_can_be_defined_again(serve, sqlite):
    server = serve(sqlite)
    server.call("series/define", name="memo", pattern="M{n:3}").data
    sqlite.sql("UPDATE micro_seq_meta SET value = '{' WHERE kind = 'series'")
    reply = server.call("next", series="memo")
    assert reply.error == "internal" and "memo" in reply.msg
    version = server.call("series/info", name="memo").data["version"]
    server.call("series/define", name="memo", pattern="M{n:3}", version=version).data
    assert server.call("next", series="memo").data == "M001"


@pytest.mark.parametrize("zone", ["localtime", "zone.tab", "/etc/localtime", "Europe", "posixrules",
                                  "Europe/../localtime"])
def test_a_time_zone_is_a_named_zone(serve, sqlite, zone):
    server = serve(sqlite)
    reply = server.call("series/define", name="s", pattern="{yyyy}-{n:3}", timezone=zone)
    assert reply.error == "invalid" and "time zone" in reply.msg
    assert "GLib" not in server.log


def test_a_reload_reads_new_zone_data(serve, sqlite, tmp_path):
    def hours():
        return [server.call("preview", series=name, date="2026-01-01T00:00:00Z").data
                for name in ("filed", "stored")]

    shutil.copy("/usr/share/zoneinfo/Asia/Shanghai", tmp_path / "Home")
    server = serve(sqlite, env={"TZDIR": str(tmp_path)},
                   series=[{"name": "filed", "pattern": "F{HH}-{n:1}", "timezone": "Home"}])
    server.call("series/define", name="stored", pattern="S{HH}-{n:1}", timezone="Home").data
    assert hours() == ["F08-1", "S08-1"]
    (tmp_path / "Home").unlink()
    shutil.copy("/usr/share/zoneinfo/Asia/Tokyo", tmp_path / "Home")
    assert "reloaded" in server.reload()
    wait_until(lambda: hours() == ["F09-1", "S09-1"], "the new rules")
