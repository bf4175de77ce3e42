"""Tokens: who may do what, to which prefixes, on every front end."""

import csv

import pytest

from frontends import COMMANDS, PLUGINS, Session, frontends
from harness import cli, write_config
from harness.docs import blocks, run_page

ADMIN, READ, GENERATE = "admin-secret-0123456789", "read-secret-0123456789", "draw-secret-012345678"
SCOPED = "scoped-secret-0123456789"
TOKENS = [
    {"name": "root", "secret": ADMIN, "role": "admin"},
    {"name": "audit", "secret": READ, "role": "read"},
    {"name": "shop", "secret": GENERATE, "role": "generate"},
    {"name": "orders", "secret": SCOPED, "role": "admin", "match": "ORD*"},
]
SETTINGS = {
    "frontends": frontends(), "tokens": TOKENS,
    "rules": [{"match": "*-L", "ledger": True}],
    "series": [{"name": "branch", "pattern": "{code}-S{n:3}", "vars": {"code": ["ORD", "INV"]}}],
}
ALLOWED = {
    None: set(),
    READ: {"preview", "page", "info", "ledger/page", "backend/list", "token/info"},
    GENERATE: {"next", "generate", "preview", "ledger/void", "token/info"},
    ADMIN: set(COMMANDS),
}


@pytest.fixture
def guarded(serve, sqlite):
    return serve(sqlite, **SETTINGS)


def every_operation(server, stem):
    """Parameters with which each operation succeeds, on rows whose prefixes start with `stem`."""
    drawn = {"prefix": f"{stem}-L"}
    code = server.call("next", ADMIN, **drawn).data
    spare = server.call("create", ADMIN, prefix=f"{stem}-SPARE").data["id"]
    return {
        "next": drawn, "generate": {**drawn, "size": 2}, "preview": drawn, "page": {},
        "info": {"id": spare}, "create": {"prefix": f"{stem}-NEW"},
        "update": {"id": spare, "remark": "edited"}, "advance": {**drawn, "sequence": 50},
        "delete": {"id": spare}, "ledger/page": drawn,
        "ledger/void": {**drawn, "code": code, "reason": "torn"}, "backend/list": {},
        "token/info": {},
    }


def stored(database):
    return [database.sql(f"SELECT * FROM {name}") for name in ("mdm_sequence", "micro_seq_ledger")]


@pytest.mark.parametrize("plugin", PLUGINS)
@pytest.mark.parametrize("token", ALLOWED)
def test_a_role_does_its_operations_and_no_others(guarded, sqlite, plugin, token):
    with Session(guarded, plugin, token) as session:
        for operation, params in every_operation(guarded, "ORD").items():
            before = stored(sqlite)
            outcome = session.run(operation, **params)
            if operation in ALLOWED[token]:
                assert outcome == "ok", (operation, session.text)
            else:
                assert outcome == ("forbidden" if token else "unauthorized"), operation
                assert stored(sqlite) == before


@pytest.mark.parametrize("plugin", PLUGINS)
def test_match_confines_every_operation(guarded, sqlite, plugin):
    inside, outside = every_operation(guarded, "ORD"), every_operation(guarded, "INV")
    outside = {name: params for name, params in outside.items() if params}
    with Session(guarded, plugin, SCOPED) as session:
        before = stored(sqlite)
        for operation, params in outside.items():
            assert session.run(operation, **params) == "forbidden", (operation, session.text)
            assert "id" not in params or "INV" not in session.text
        assert stored(sqlite) == before
        for operation, params in inside.items():
            assert session.run(operation, **params) == "ok", (operation, session.text)


def test_a_token_with_a_match_changes_no_series(guarded):
    with guarded.line() as line:
        line.ask(f"AUTH {SCOPED}")
        for command in "DEFINE other pattern=ZZ{n:3}", "UNDEFINE other":
            assert line.ask(command).startswith("ERR forbidden")


def test_match_sees_the_prefix_that_is_really_used(guarded):
    assert guarded.call("next", SCOPED, prefix="  ORD ").data == "ORD0001"
    assert guarded.call("next", SCOPED, prefix="ord").error == "forbidden"
    assert guarded.call("next", SCOPED, series="branch", vars={"code": "ORD"}).data == "ORD-S001"
    assert guarded.call("next", SCOPED, series="branch", vars={"code": "INV"}).error == "forbidden"
    other = guarded.call("create", ADMIN, prefix="INV").data["id"]
    assert "INV" not in guarded.call("info", SCOPED, id=other, prefix="ORD").text


def test_a_rename_needs_both_prefixes(guarded):
    own, other = (guarded.call("create", ADMIN, prefix=prefix).data for prefix in ("ORD", "INV"))

    def rename(row, prefix):
        return guarded.call("update", SCOPED, id=row["id"], version=row["version"], prefix=prefix)

    assert rename(own, "PO").error == "forbidden"
    assert rename(own, "INV").error == "forbidden"  # not `duplicate`, which would give INV away
    assert rename(other, "ORD-TAKEN").error == "forbidden"
    assert rename(own, "ORD-NEW").data["prefix"] == "ORD-NEW"


def test_pages_hold_and_count_only_what_the_token_may_see(serve, database):
    seen = {"ORD*": ["ORD", "ORD-A", "ORD-B"], "*-A": ["ORD-A", "ord-A", "INV-A"], "订?": ["订单"],
            "5%_*": ["5%_x"], "[x]*": ["[x]y"], "ORD": ["ORD"]}
    readers = [{"name": f"reader{n}", "secret": f"{READ}{n}", "role": "read", "match": glob}
               for n, glob in enumerate(seen)]
    server = serve(database, tokens=[TOKENS[0], *readers])
    for prefix in ("ORD", "INV", "ORD-A", "ord-A", "订单", "订单们", "INV-A", "ORD-B", "5%_x", "5abx",
                   "[x]y", "xy"):
        assert server.call("create", ADMIN, prefix=prefix).data
    for reader, visible in zip(readers, seen.values()):
        pages = [server.call("page", reader["secret"], size=2, current=n).data for n in (1, 2)]
        assert [row["prefix"] for page in pages for row in page["records"]] == visible[::-1]
        assert [page["total"] for page in pages] == [len(visible)] * 2


def test_a_token_can_ask_what_it_is(guarded):
    assert guarded.call("token/info", SCOPED).data == {
        "name": "orders", "role": "admin", "match": "ORD*", "tenant": None}
    assert guarded.ask("WHOAMI", GENERATE) == "OK name=shop role=generate match=* tenant="


def test_the_ledger_and_its_export_stay_within_match(guarded):
    for prefix in ("ORD-L", "INV-L"):
        assert guarded.call("next", ADMIN, prefix=prefix, key="shared").data
    for params in ({}, {"key": "shared"}, {"code": "INV-L0001"}, {"prefix": "ORD-L", "after": 0}):
        for route in ("ledger/page", "ledger/export"):
            assert "INV-L" not in guarded.call(route, SCOPED, **params).text
    assert guarded.call("ledger/export", SCOPED, prefix="INV-L").error == "forbidden"
    assert guarded.call("ledger/export", GENERATE, prefix="ORD-L").error == "forbidden"
    assert guarded.call("ledger/export", prefix="ORD-L").error == "unauthorized"
    export = guarded.call("ledger/export", SCOPED, prefix="ORD-L").text
    assert [row["firstCode"] for row in csv.DictReader(export.splitlines())] == ["ORD-L0001"]


def test_the_token_signs_its_work(guarded):
    assert guarded.call("next", GENERATE, prefix="ORD-L", key="k").data
    row = guarded.call("info", READ, prefix="ORD-L").data
    row = guarded.call("update", SCOPED, **row | {"remark": "x", "updateBy": "forged"}).data
    assert (row["createBy"], row["updateBy"]) == ("shop", "orders")
    assert guarded.call("ledger/page", READ, prefix="ORD-L").data["records"][0]["by"] == "shop"
    assert guarded.call("next", ADMIN, prefix="ORD-L", key="k").error == "key_reused"


def test_only_the_whole_secret_is_accepted(guarded):
    for wrong in (ADMIN[:-1], ADMIN + "x", ADMIN.upper(), "root", "x" * 2000):
        reply = guarded.call("next", wrong, prefix="A")
        assert (reply.status, reply.error) == (401, "unauthorized")
        assert reply.headers["WWW-Authenticate"].startswith("Bearer")
        for plugin in ("line", "resp"):
            with Session(guarded, plugin) as session:
                assert session.command("AUTH", wrong) == "unauthorized"
                assert session.run("next", prefix="A") == "unauthorized"
    with guarded.http() as client:
        for header, status in [(f"bearer {ADMIN}", 200), (ADMIN, 401), (f"Basic {ADMIN}", 401),
                               ("Bearer", 401), ("Bearer ", 401)]:
            assert client.call("page", headers={"Authorization": header}).status == status, header


def test_a_token_does_not_outlast_its_request_or_pass_to_other_connections(guarded):
    with guarded.http() as client:
        assert client.call("page", headers={"Authorization": f"Bearer {ADMIN}"}).status == 200
        assert client.call("page").status == 401
    with guarded.line() as client:
        client.send(f"NEXT A\nAUTH {GENERATE}\nNEXT A\nAUTH {READ}\nNEXT A\n")
        assert [client.reply().split()[:2] for _ in range(5)][::2] == [
            ["ERR", "unauthorized"], ["OK", "A0001"], ["ERR", "forbidden"]]
        assert guarded.ask("SHOW A").startswith("ERR unauthorized")


def test_a_stranger_cannot_tell_what_exists(guarded):
    for params in ({"series": "branch"}, {"series": "missing"}, {"prefix": ""}):
        assert guarded.call("next", **params).error == "unauthorized"
    assert guarded.call("page", backend="missing").error == "unauthorized"


@pytest.mark.parametrize("words, token, outcome", [
    (("INCR", "ORD"), None, "unauthorized"), (("GET", "ORD"), None, "unauthorized"),
    (("INCR", "ORD"), READ, "forbidden"), (("INCRBY", "INV", "2"), SCOPED, "forbidden"),
    (("GET", "INV"), SCOPED, "forbidden"), (("INCR", "ORD"), GENERATE, "ok"),
])
def test_the_redis_commands_are_guarded_too(guarded, words, token, outcome):
    with Session(guarded, "resp", token) as session:
        assert session.command(*words) == outcome


def test_metrics_need_a_reader_and_the_probes_need_nobody(guarded):
    for token, status in [(None, 401), ("wrong", 401), (GENERATE, 403), (READ, 200), (ADMIN, 200)]:
        with guarded.http(token=token) as client:
            assert client.get("/metrics").status == status, token
    assert guarded.call("next", ADMIN, prefix="A").data
    with guarded.http() as client:
        for path in ("/healthz", "/readyz", "/openapi.json", "/"):
            assert client.get(path).status == 200, path


def test_secrets_come_from_variables_and_files(serve, sqlite, tmp_path):
    (tmp_path / "secret").write_text(READ + "\n")
    server = serve(sqlite, env={"TOKEN": ADMIN}, tokens=[
        {"name": "root", "secret": "${TOKEN}", "role": "admin"},
        {"name": "audit", "secret_file": "../secret", "role": "read"}])
    assert server.call("next", ADMIN, prefix="A").data == "A0001"
    assert server.call("info", READ, prefix="A").data["sequence"] == 1


def test_a_key_replays_across_a_change_of_secret(serve, sqlite):
    old, new = ({"name": "shop", "secret": secret, "role": "generate"} for secret in ("old", "new"))
    server = serve(sqlite, tokens=[old])
    assert server.call("next", "old", prefix="A", key="k").data == "A0001"
    assert "reloaded" in server.reload({**server.config, "tokens": [old, new]})
    assert [server.call("next", secret, prefix="A", key="k").data for secret in ("new", "old")] == [
        "A0001", "A0001"]


def check(tmp_path, sqlite, **config):
    config = {"backends": [sqlite.backend()], **config}
    return cli("check", "-c", write_config(tmp_path / "checked.yaml", config))


@pytest.mark.parametrize("change, named", [
    ({"role": "owner"}, "role"), ({"secret": ""}, "secret"), ({"secret": ADMIN}, "secret"),
    ({"tenant": ""}, "tenant"), ({"name": "n" * 32}, "name"),
    ({"secret_file": "missing"}, "secret"), ({"tenant": "acme "}, "tenant"),
    ({"tenant": "${SEQ_UNSET:-}"}, "tenant"), ({"match": "${SEQ_UNSET:-}"}, "match"),
])
def test_a_bad_token_is_a_configuration_error(tmp_path, sqlite, change, named):
    done = check(tmp_path, sqlite, tokens=[TOKENS[0], {**TOKENS[1], **change}])
    assert done.returncode == 2 and named in done.stderr
    assert ADMIN not in done.stderr and READ not in done.stderr


@pytest.mark.parametrize("plugin", PLUGINS)
@pytest.mark.parametrize("listen", ["0.0.0.0:0", "[::]:0"])
def test_a_public_address_needs_tokens_or_consent(tmp_path, sqlite, plugin, listen):
    public = frontends(plugin, listen=listen)
    refused = check(tmp_path, sqlite, frontends=public)
    assert refused.returncode == 2 and "allow_anonymous" in refused.stderr
    assert cli("serve", "-c", tmp_path / "checked.yaml").returncode == 2
    assert check(tmp_path, sqlite, frontends=public, tokens=[]).returncode == 2
    assert check(tmp_path, sqlite, frontends=public, tokens=TOKENS).returncode == 0
    consenting = frontends(plugin, listen=listen, allow_anonymous=True)
    assert check(tmp_path, sqlite, frontends=consenting).returncode == 0


def test_allow_anonymous_opens_nothing_while_there_are_tokens(serve, sqlite):
    server = serve(sqlite, tokens=TOKENS, frontends=frontends(allow_anonymous=True))
    assert server.call("next", prefix="A").error == "unauthorized"


def test_the_manuals_examples(serve, sqlite, authority, tmp_path):
    page, env = "docs/security.md", {"SHOP_TOKEN": GENERATE}
    authority.issue("server")
    (tmp_path / "ops.secret").write_text(ADMIN)
    done = cli("check", "-c", write_config(tmp_path / "page.yaml", blocks(page, "yaml")[0][1]),
               env=env)
    assert done.returncode == 0, done.stderr
    run_page(page, serve(sqlite, tokens=[{**TOKENS[2], "match": "ORD*"}]), env)
