"""The hash chain: what an audit finds after tampering, the manual's recipe, and moving it all."""

import sys

import pytest

from backups import LEDGER
from faults import Transfer, together
from harness import DRIVERS, cli
from harness.callers import ALL_FRONTENDS, PLUGINS, caller, refused
from harness.docs import blocks

HISTORY = (
    "DEFINE invoice pattern=发票-{b}-{yyyy}{MM}-{n:3}{check:luhn} vars.b=X,Y restart=yearly "
    "ledger=true start=100 maxLength=30",
    "NEXT series=invoice vars.b=X date=2026-01-31 key=订单",
    'CONFIRM series=invoice vars.b=X key=订单 ref="it\'s \\"😀\\" \\\\"',
    "NEXT series=invoice vars.b=X date=2026-02-01 size=3 key=batch",
    "LIMIT series=invoice vars.b=X date=2026-02-01 closed=true reason=-",
    "NEXT A size=9 key=first", "VOID A A0002 lastCode=A0004 reason=torn", "ADVANCE A 5000",
    "REWIND A 20 reason=typo", "NEXT A", "LIMIT A max=22 validUntil=2999-01-01")
INVOICE = {"series": "invoice", "vars": {"b": "X"}, "date": "2026-01-01"}
OWNERS = ({}, {"tenant": "租户 1"})


def make_history(server):
    for option in ("", ' tenant="租户 1"'):
        for command in HISTORY:
            assert server.ask(command + option).startswith("OK"), command


# What is done to the void of each prefix, and the entry that the audit then names.
TAMPERING = {"A": ("DELETE FROM micro_seq_ledger", "draw A0004"),
             "B": ("UPDATE micro_seq_ledger SET reason = 'lost'", "void B0002"),
             "C": ("UPDATE micro_seq_ledger SET last_number = 3", "void C0002")}


def test_tampering_by_sql_is_found_and_its_place_named(serve, database):
    server = serve(database, rules=LEDGER, frontends=ALL_FRONTENDS)
    for prefix, (statement, place) in TAMPERING.items():
        together(server, f"NEXT {prefix} size=3", f"VOID {prefix} {prefix}0002 reason=torn",
                 f"NEXT {prefix}")
        assert caller(server)("audit", prefix=prefix)["intact"] == "true"
        database.sql(statement + " WHERE kind = 'void' AND prefix = %s", [prefix])
        for plugin in PLUGINS:
            audit = caller(server, plugin)("audit", prefix=prefix)
            assert audit["intact"] == "false" and place in audit["problem"]
        assert cli("audit", prefix, "-c", server.config_path).returncode == 1


def test_a_cut_end_shows_only_against_an_earlier_head(serve, database):
    with serve(database, rules=LEDGER) as first:
        call = caller(first)
        together(first, "NEXT A", "NEXT A", "NEXT A")
        heads = [entry["hash"] for entry in call("ledger", prefix="A", after=0)]
    database.sql("DELETE FROM micro_seq_ledger WHERE first_number = 3")
    database.sql("UPDATE mdm_sequence SET sequence = 2")

    server = serve(database, rules=LEDGER, frontends=ALL_FRONTENDS, witness="off")
    for call in (caller(server, plugin) for plugin in PLUGINS):
        assert call("audit", prefix="A")["intact"] == "true"
        assert call("audit", prefix="A", head=heads[0])["intact"] == "true"
        audit = call("audit", prefix="A", head=heads[2])
        assert audit["intact"] == "false" and heads[2] in audit["problem"]


def test_the_manuals_recipe_recomputes_the_chains(serve, database, tmp_path):
    server = serve(database, rules=LEDGER)
    make_history(server)
    (_, recipe), = blocks("docs/ledger.md", "python")
    exported = cli("export", "-c", server.config_path).stdout

    done = cli("-I", "-c", recipe, program=sys.executable, input=exported)
    audits = [server.call("ledger/audit", **row, **owner).data
              for owner in OWNERS for row in (INVOICE, {"prefix": "A"})]
    assert done.returncode == 0, done.stderr
    assert sorted(done.stdout.splitlines()) == sorted(
        f"{audit['head']} {audit['tenant'] or '-'} {audit['prefix']}" for audit in audits)

    done = cli("-I", "-c", recipe, program=sys.executable, input=exported.replace("torn", "lost"))
    assert done.returncode == 1 and "A0002" in done.stderr


def state(call):
    """All that clients can read, without the numbers that each database gives for itself."""
    def portable(records):
        return [{**record, "id": None, "version": None} for record in records]

    return [call("tenants"), *(
        [call("series_page", **owner), portable([call("info", **row, **owner)]),
         portable(call("ledger", **row, **owner)), call("audit", **row, **owner)]
        for owner in OWNERS for row in (INVOICE, {"prefix": "A"}))]


@pytest.mark.parametrize("source, target", zip(DRIVERS, DRIVERS[1:] + DRIVERS[:1]))
def test_everything_moves_to_another_database(serve, new_database, tmp_path, source, target):
    origin = serve(new_database(source), rules=LEDGER)
    make_history(origin)
    origin.call("update", id=origin.call("info", prefix="A").data["id"], codeLength=6).data
    exported = cli("export", "-c", origin.config_path).stdout
    database = new_database(target)
    for _ in range(2):
        Transfer(tmp_path, database.backend(), rules=LEDGER).load(exported)

    call = caller(serve(database, rules=LEDGER))
    assert state(call) == state(caller(origin))
    call("create", prefix="A00", codeLength=2)
    with refused("overlap", "A0001"):  # by the width that A had before
        call("next", prefix="A00")
    for owner in OWNERS:
        assert call("next", **INVOICE, key="订单", **owner).startswith("发票-X-202601-100")
        with refused("exhausted", "closed"):
            call("next", **INVOICE, **owner)
        head = call("audit", prefix="A", **owner)["head"]
        assert call("next", prefix="A", **owner).endswith("0022")
        assert call("audit", prefix="A", head=head, **owner)["intact"] == "true"
        with refused("exhausted", "max of 22"):
            call("next", prefix="A", **owner)
