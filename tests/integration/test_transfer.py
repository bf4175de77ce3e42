"""export and import."""

import collections
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from backups import command, entries
from faults import LONG, Traffic, Transfer, as_lines, outcome, sequence, together
from harness import binary, cli, wait_until

LEDGER = [{"match": "INV*", "ledger": True}]
SERIES = [{"name": "yearly", "pattern": "Y{yyyy}-{n:3}/X"}]
ODD_TEXT = "it's \"odd\" \\ 100% a from ( 订单 😀"


def portable(records):
    """What must survive a move, in an order that does not depend on the database."""
    def essence(record):
        record = {**record, "id": None, "version": None, "backend": None}
        if "edits" in record:  # another database knows of them, but has not made them
            record.setdefault("knownEdits", record.pop("edits"))
        return json.dumps(record, sort_keys=True)
    return collections.Counter(map(essence, records))


def full_record(number):
    return sequence(f"P{number}-", number * 92233720368547, seqName=f"名 {number}",
                    codeLength=1 + number % 32, sort=number - 50, remark=ODD_TEXT,
                    createTime="2019-03-31 02:30:00", createBy="old system",
                    updateTime=None if number % 2 else "2040-01-02 03:04:05", updateBy=None,
                    tenant=f"租户 {number % 7}" if number % 3 == 0 else None)


def make_history(server, keyed):
    replies = together(
        server, "NEXT INV size=3 key=first", "ADVANCE INV 10 reason=跳", "NEXT INV", "NEXT inv",
        'VOID INV INV0002 reason="torn, \\"badly\\""', "NEXT series=yearly date=2026-12-31 key=y",
        *(f"NEXT INV-{number % 7}- key=k{number}" for number in range(keyed)))
    assert all(line.startswith("OK") for line in replies)
    server.call("next", prefix=ODD_TEXT, key=ODD_TEXT).data
    server.call("delete", id=server.call("create", prefix="DELETED").data["id"]).data


def peak_memory(*args, **options):
    """Runs a command to its end and returns the most that it had resident, in MiB."""
    peak = 0
    environment = {**os.environ, "ASAN_OPTIONS": "quarantine_size_mb=1"}
    with subprocess.Popen([binary(), *args], env=environment, **options) as process:
        def ended():
            nonlocal peak
            if found := re.search(r"VmHWM:\s*(\d+)",
                                  Path(f"/proc/{process.pid}/status").read_text()):
                peak = int(found[1]) / 1024
            return process.poll() is not None
        wait_until(ended, "the command to end", timeout=300)
    assert process.returncode == 0
    return peak


def test_100000_sequences_are_streamed(sqlite, tmp_path):
    config, file = Transfer(tmp_path, sqlite.backend(timeout=LONG)).path, tmp_path / "all.jsonl"
    file.write_text(as_lines([full_record(0)]), encoding="utf-8")
    small = [peak_memory("import", "-c", config, file)]
    with open(file, "wb") as output:
        small.append(peak_memory("export", "-c", config, stdout=output))
    file.write_text(as_lines(map(full_record, range(100000))), encoding="utf-8")
    peaks = [peak_memory("import", "-c", config, file)]
    with open(file, "wb") as output:
        peaks.append(peak_memory("export", "-c", config, stdout=output))
    assert file.read_bytes().count(b"\n") == 100000
    witness_cache = 14  # MiB of pages, which SQLite fills once and then reuses
    if os.environ.get("SEQ_SANITIZE"):
        witness_cache *= 2  # each page has guard bytes around it
    for peak, baseline in zip(peaks, small):
        assert peak - baseline - witness_cache < file.stat().st_size / 2**20


def test_sequences_go_through_every_database_and_back(serve, new_database, tmp_path):
    databases = [new_database(driver) for driver in ("sqlite", "pgsql", "mysql", "sqlite")]
    origin = serve(databases[0], rules=LEDGER, series=SERIES)
    make_history(origin, 1500)  # more than export reads at a time
    ledger = origin.call("ledger/page", prefix="INV").data["records"]
    origin.stop()

    transfers = [Transfer(tmp_path, each.backend(timeout=LONG), rules=LEDGER) for each in databases]
    history = transfers[0].records()
    assert {record["type"] for record in history} == {"sequence", "key", "entry", "details", "use"}
    assert [(record["type"], record["edits"]) for record in history
            if record["prefix"] == "DELETED"] == [("details", 1)]
    bulk = [full_record(number) for number in range(5000)]
    expected = portable(history + bulk)
    file = tmp_path / "all.jsonl"
    file.write_text(as_lines(bulk), encoding="utf-8")
    for transfer in transfers:
        assert cli("import", "-c", transfer.path, file).returncode == 0
        records = transfer.records()
        file.write_text(as_lines(records), encoding="utf-8")
        assert list(portable(records).items() ^ expected.items())[:4] == []

    server = serve(databases[-1], rules=LEDGER, series=SERIES)
    moved = server.call("ledger/page", prefix="INV").data["records"]
    assert [portable([entry]) for entry in moved] == [portable([entry]) for entry in ledger]
    assert together(server, "NEXT INV size=3 key=first", "NEXT INV", "NEXT inv",
                    "NEXT series=yearly date=2027-01-01 key=y") == [
        "OK INV0001 INV0002 INV0003", "OK INV0012", "OK inv0002", "OK Y2026-001/X"]
    assert server.call("next", prefix=ODD_TEXT, key=ODD_TEXT).data == f"{ODD_TEXT}0001"
    assert server.call("ledger/page", prefix="INV").data["total"] == len(ledger) + 1


def test_importing_twice_changes_nothing(serve, database, new_database, tmp_path):
    origin = serve(new_database("sqlite"), rules=LEDGER, series=SERIES)
    make_history(origin, 300)  # with their entries, more than import writes at a time
    text = cli("export", "-c", origin.config_path).stdout
    transfer = Transfer(tmp_path, database.backend(), rules=LEDGER)
    transfer.load(text)
    once = transfer.records()
    assert portable(once) == portable(map(json.loads, text.splitlines()))
    transfer.load(text)
    transfer.load(text + text)
    assert transfer.records() == once


def test_an_existing_row_takes_only_a_higher_counter(server, database, tmp_path):
    together(server, "CREATE LOW sequence=5 remark=mine", "CREATE HIGH sequence=50",
             "CREATE WIDE sequence=5 codeLength=6")
    before = {row["prefix"]: row for row in server.call("page").data["records"]}
    report = Transfer(tmp_path, database.backend()).load([
        sequence(prefix, 20, codeLength=4, remark="theirs", seqName="theirs", id=77, version=77,
                 backend="elsewhere") for prefix in ("LOW", "HIGH", "WIDE", "NEW")])
    assert "WIDE" in report and "LOW" not in report

    after = {row["prefix"]: row for row in server.call("page").data["records"]}
    assert after["HIGH"] == before["HIGH"]
    assert (after["LOW"]["remark"], after["LOW"]["seqName"]) == ("mine", "LOW")
    assert after["LOW"]["version"] > before["LOW"]["version"]
    assert after["NEW"]["remark"] == "theirs"
    assert 77 not in (after["NEW"]["id"], after["NEW"]["version"])
    assert together(server, "NEXT LOW", "NEXT HIGH", "NEXT WIDE", "NEXT NEW") == [
        "OK LOW0021", "OK HIGH0051", "OK WIDE000021", "OK NEW0021"]


def test_rules_choose_the_backend_and_export_can_name_one(new_database, tmp_path):
    transfer = Transfer(tmp_path, *(new_database("sqlite").backend(name) for name in ("a", "b")),
                        rules=[{"match": "CN*", "backend": "b", "auto_create": False}])
    transfer.load([sequence("CN", 1, backend="a"), sequence("DE", 2, backend="b")])

    def placed(*options):
        return [(record["prefix"], record["backend"]) for record in transfer.records(*options)]
    assert placed() == [("DE", "a"), ("CN", "b")]
    assert placed("--backend", "b") == [("CN", "b")]
    unknown = cli("export", "-c", transfer.path, "--backend", "nowhere")
    assert unknown.returncode == 2 and "nowhere" in unknown.stderr


BAD_LINES = [
    (b'{"type": "sequence", "prefix": "CUT', ""),
    (b"prefix,sequence", ""),
    (b"[1]", ""),
    (b'{"type": "sequence", "prefix": "\xe9", "sequence": 1}', ""),
    (b'{"prefix": "X", "sequence": 1}', "type"),
    (b'{"type": "table", "prefix": "X"}', "type"),
    (b'{"type": "sequence", "sequence": 1}', "prefix"),
    (b'{"type": "sequence", "prefix": " ", "sequence": 1}', "prefix"),
    (b'{"type": "sequence", "prefix": "X\\n1", "sequence": 1}', "prefix"),
    (b'{"type": "sequence", "prefix": "' + b"X" * 64 + b'", "sequence": 1}', "prefix"),
    (b'{"type": "sequence", "prefix": "X"}', "sequence"),
    (b'{"type": "sequence", "prefix": "X", "sequence": -1}', "sequence"),
    (b'{"type": "sequence", "prefix": "X", "sequence": 1.5}', "sequence"),
    (b'{"type": "sequence", "prefix": "X", "sequence": "1,000"}', "sequence"),
    (b'{"type": "sequence", "prefix": "X", "sequence": "4.000"}', "sequence"),
    (b'{"type": "sequence", "prefix": "X", "sequence": "4.7E+11"}', "sequence"),
    (b'{"type": "sequence", "prefix": "X", "sequence": 9007199254740993.0}', "sequence"),
    (b'{"type": "sequence", "prefix": "X", "sequence": 9223372036854775808}', ""),
    (b'{"type": "sequence", "prefix": "X", "sequence": 9, "sequence": 1}', "sequence"),
    (b'{"type": "sequence", "prefix": "X", "sequence": 1, "code_length": 6}', "code_length"),
    (b'{"type": "sequence", "prefix": "X", "sequence": 1, "codeLength": 33}', "codeLength"),
    (b'{"type": "sequence", "prefix": "X", "sequence": 1, "createTime": "31/12/26"}', "createTime"),
    (b'{"type": "key", "prefix": "X"}', ""),
    (b'{"type": "entry", "prefix": "X", "kind": "gift", "first": 1, "last": 1, "firstCode": "X1", '
     b'"lastCode": "X1", "time": "2026-01-01T00:00:00Z"}', "kind"),
]


@pytest.mark.parametrize("line, field", BAD_LINES)
def test_a_bad_line_is_named_by_number(sqlite, tmp_path, line, field):
    transfer = Transfer(tmp_path, sqlite.backend())
    file = tmp_path / "input"
    file.write_bytes(as_lines([sequence("A", 1)]).encode() + b"\n" * 41 + line + b"\n")
    done = cli("import", "-c", transfer.path, file)
    assert done.returncode == 1
    assert re.search(rf"(line |:)43\b.*{field}", done.stderr), done.stderr
    assert not sqlite.path.exists()


def test_a_line_may_have_a_mebibyte(sqlite, tmp_path):
    transfer = Transfer(tmp_path, sqlite.backend())

    def lines(length):
        first, padded, last = (json.dumps(sequence(prefix, 1)) for prefix in "ABC")
        return f"{first}\n{padded.ljust(length)}\n{last}\n"
    assert re.search(r"line 2\b.*1 MiB", transfer.load(lines(2**20 + 1), status=1))
    assert not sqlite.path.exists()
    transfer.load(lines(2**20 - 1))
    assert [record["prefix"] for record in transfer.records()] == ["A", "B", "C"]


def test_an_endless_line_is_refused_at_the_limit(sqlite, tmp_path):
    done = cli("import", "-c", Transfer(tmp_path, sqlite.backend()).path, "/dev/zero")
    assert done.returncode == 1 and re.search(r"line 1\b.*1 MiB", done.stderr)


@pytest.mark.parametrize("counter", [500, 1000, 5000])
def test_a_cache_gives_back_nothing_that_an_import_covers(serve, database, counter):
    server = serve(database, rules=[{"match": "LOG*", "cache": 1000}])
    assert server.ask("NEXT LOG") == "OK LOG0001"
    command(server, "import", input=as_lines([sequence("LOG", counter)]))
    server.restart()
    assert int(outcome(server.ask("NEXT LOG")).removeprefix("LOG")) > counter


def test_a_running_cache_drops_a_block_that_an_import_covers(serve, sqlite):
    server = serve(sqlite, rules=[{"match": "LOG*", "cache": 100000}])
    assert server.ask("NEXT LOG") == "OK LOG0001"
    command(server, "import", input=as_lines([sequence("LOG", 50000)]))
    wait_until(lambda: server.ask("NEXT LOG") == "OK LOG100001", "a new block")


@pytest.mark.parametrize("way", ["import", "import of a new row", "a server without the rule"])
def test_numbers_before_the_first_entry_become_a_jump(serve, database, way):
    server = serve(database, rules=LEDGER)
    if way != "import of a new row":
        server.line().ok("CREATE INV")
    if way.startswith("import"):
        command(server, "import", input=as_lines([sequence("INV", 50)]))
    else:
        serve(database).line().ok("NEXT INV size=50")
    assert server.ask("NEXT INV") == "OK INV0051"
    assert entries(server, "INV") == [("jump", 1, 50), ("draw", 51, 51)]


def test_an_empty_input_is_reported(sqlite, tmp_path):
    """It is what a failed export leaves."""
    assert "nothing was imported" in Transfer(tmp_path, sqlite.backend()).load("")


def test_a_prefix_that_a_series_ended_with_a_space_is_not_trimmed(serve, new_database):
    series = [{"name": "spaced", "pattern": "No. {n:3}"}]
    origin, target = (serve(new_database("sqlite"), series=series) for _ in range(2))
    assert origin.call("next", series="spaced").data == "No. 001"
    cli("import", "-c", target.config_path, input=cli("export", "-c", origin.config_path).stdout)
    assert target.call("next", series="spaced").data == "No. 002"


def test_nothing_is_half_applied(database, tmp_path):
    transfer = Transfer(tmp_path, database.backend(timeout=LONG))
    transfer.load([sequence("A", 1)])
    before = transfer.records()
    good = [sequence("A", 2)] + [sequence(f"P{number}-", 1) for number in range(3000)]
    assert "3002" in transfer.load(as_lines(good) + "{\n", status=1)
    assert transfer.records() == before

    database.script("CREATE UNIQUE INDEX one_remark ON mdm_sequence (remark)")
    transfer.load(good + [sequence(prefix, 1, remark="same") for prefix in "XY"], status=1)
    assert transfer.records() == before


SAVED_AS = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \t\r\n\n"),
    "no last line end": str.rstrip,
    "indented": lambda text: text.replace("{", "  {"),
    "quoted numbers": lambda text: re.sub(r": (-?\d+)", r': "\1"', text),
    "4711.0": lambda text: re.sub(r": (-?\d{1,15})\b", r": \1.0", text),
    "escaped": lambda text: "".join(json.dumps(json.loads(line), sort_keys=True) + "\n"
                                    for line in text.splitlines()),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(sqlite, tmp_path, form):
    records = [full_record(number) for number in (1, 2, 99999)]
    transfer = Transfer(tmp_path, sqlite.backend())
    transfer.load(SAVED_AS[form](as_lines(records)))
    assert portable(transfer.records()) == portable(records)


def test_both_run_beside_a_busy_server(serve, database, tmp_path):
    server = serve(database.backend(timeout=LONG), rules=LEDGER)
    transfer = Transfer(tmp_path, database.backend(timeout=LONG), rules=LEDGER)
    with Traffic(2, lambda number: server.ask(f"NEXT {('INV', 'A')[number]}")) as traffic:
        traffic.flow()
        transfer.load([sequence("A", 500000)])
        traffic.flow()
        records = transfer.records()
    drawn = [outcome(line) for line in traffic.results]
    assert len(set(drawn)) == len(drawn) and database.counter("A") > 500000
    counter, = [each["sequence"] for each in records
                if each["type"] == "sequence" and each["prefix"] == "INV"]
    assert counter >= max(each["last"] for each in records if each["type"] == "entry")


def test_what_cannot_be_read_or_written_fails_the_command(new_database, tmp_path):
    database = new_database("pgsql")
    transfer = Transfer(tmp_path, database.backend())
    transfer.load([sequence("A", 1)])
    missing = cli("import", "-c", transfer.path, tmp_path / "missing.jsonl")
    assert missing.returncode != 0 and "missing.jsonl" in missing.stderr
    assert cli("import", "-c", transfer.path, tmp_path).returncode != 0
    with open("/dev/full", "wb") as full:
        assert subprocess.run([binary(), "export", "-c", transfer.path], stdout=full,
                              stderr=subprocess.DEVNULL).returncode == 1

    database.server.stop()
    down = cli("export", "-c", transfer.path)
    assert down.returncode == 1 and "main" in down.stderr
    assert "main" in transfer.load([sequence("A", 2)], status=1)
