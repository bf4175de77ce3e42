"""Several backends at once, and the rules that choose among them."""

import pytest

from harness import DRIVERS, fields, free_port
from wires import WIRES, HttpWire


@pytest.mark.parametrize("wire", WIRES)
def test_three_databases_behind_one_server(serve, new_database, wire):
    databases = {driver: new_database(driver) for driver in DRIVERS}
    api = WIRES[wire](serve(*(each.backend(name) for name, each in databases.items()), rules=[
        {"match": "INV-X*", "backend": "mysql"},
        {"match": "INV*", "backend": "pgsql"},
        {"match": "?单", "backend": "mysql"}]))
    homes = {"ORD": "sqlite", "INV": "pgsql", "INV-X": "mysql", "inv": "sqlite", "xINV": "sqlite",
             "INV/a": "pgsql", "订单": "mysql", "采购单": "sqlite"}
    for prefix, home in homes.items():
        assert api.ok("next", prefix=f" {prefix}") == f"{prefix}0001"
        assert api.ok("info", prefix=prefix)["backend"] == home
        assert [name for name, each in databases.items() if each.counter(prefix)] == [home]

    assert api.ok("page")["total"] == 4
    assert api.ok("page", backend="pgsql")["total"] == 2
    assert api.ok("info", id=1)["prefix"] == "ORD"
    assert api.ok("update", id=1, backend="mysql", remark="here")["prefix"] == "INV-X"
    assert api.ok("advance", prefix="INV", sequence=9)["backend"] == "pgsql"
    row = api.ok("create", prefix="INV-new")
    assert row["backend"] == "pgsql"

    # Its rule would never lead a draw to the renamed row.
    assert "sqlite" in api.refused("invalid", "update", id=row["id"], backend="pgsql",
                                   version=row["version"], prefix="ELSEWHERE")
    api.ok("delete", id=row["id"], backend="pgsql")
    assert databases["pgsql"].counter("INV-new") is None


def test_auto_create_false(serve, database):
    api = HttpWire(serve(database, rules=[{"match": "TMP*"}, {"match": "*", "auto_create": False}]))
    api.refused("not_found", "next", prefix="ORD")
    api.refused("not_found", "generate", prefix="ORD", size=0)
    assert api.ok("page")["total"] == 0
    api.ok("create", prefix="ORD")
    api.ok("advance", prefix="INV", sequence=7)
    assert [api.ok("next", prefix=prefix) for prefix in ("ORD", "INV", "TMP")] \
        == ["ORD0001", "INV0008", "TMP0001"]


@pytest.mark.parametrize("driver", ["pgsql", "mysql"])
def test_a_backend_that_is_down_affects_only_its_prefixes(serve, sqlite, new_database, driver):
    down = new_database(driver).backend("down", port=free_port())
    server = serve(sqlite, down, rules=[{"match": "INV*", "backend": "down"}])
    reply = server.call("next", prefix="INV")
    assert (reply.status, reply.json["code"], reply.error) == (503, 503, "unavailable")
    assert "down" in reply.msg
    client = server.line()
    client.send("NEXT INV\nNEXT ORD\n")
    assert client.reply().startswith("ERR unavailable ")
    assert client.reply() == "OK ORD0001"

    client.ok("BACKENDS")
    assert [(row["name"], row["driver"], row["up"]) for row in map(fields, client.rows)] \
        == [("main", "sqlite", "true"), ("down", driver, "false")]
    assert down["password"] not in server.log + reply.text + "".join(client.rows)
