"""What an operator can see: the probes, the metrics and the example alerts."""

import contextlib
import json
import re
import subprocess

from frontends import PLUGINS, Session, frontends
from harness import ROOT, wait_until
from harness.docs import blocks, run_page
from harness.process import find_program
from resources import locked
from scraping import Metrics

ALERTS = ROOT / "etc" / "alerts.yml"


def promtool(*args, text=None):
    done = subprocess.run([find_program("promtool"), *args], input=text, text=True,
                          capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr


def status(server, path):
    with server.http() as client:
        return client.get(path).status


def test_probes_follow_the_backends_without_any_traffic(serve, sqlite, new_database):
    remote = new_database("pgsql")
    mixed = serve(remote.backend("remote"), sqlite.backend("local"))
    alone = serve(remote.backend("remote"))
    for change, expected in [(remote.server.start, 200), (remote.server.stop, 503),
                             (remote.server.start, 200)]:
        change()
        wait_until(lambda: status(mixed, "/readyz?backend=remote") == status(alone, "/readyz")
                   == expected, f"/readyz to give {expected}")
        assert Metrics(mixed).values("backend_up", backend="remote") == [expected == 200]
        assert Metrics(mixed).values("backend_up", backend="local") == [1]
        listed = mixed.call("backend/list").data[0]
        assert (listed["up"], not listed["problem"]) == (expected == 200,) * 2
        assert status(mixed, "/readyz") == status(mixed, "/readyz?backend=local") == 200
        assert status(alone, "/healthz") == 200
    assert status(mixed, "/readyz?backend=missing") == 404


def test_a_frozen_database_is_not_ready(serve, new_database):
    database = new_database("pgsql")
    server = serve(database.backend(timeout="300ms"))
    wait_until(lambda: server.call("next", prefix="A").status == 200)
    database.server.freeze()
    wait_until(lambda: status(server, "/readyz") == 503, "/readyz to notice")
    database.server.thaw()
    wait_until(lambda: status(server, "/readyz") == 200, "/readyz to recover")


def test_promtool_accepts_the_metrics(serve, sqlite, new_database):
    server = serve(sqlite, new_database("sqlite").backend("second"))
    for _ in range(2):  # fresh, then used
        with server.http() as client:
            reply = client.get("/metrics")
            assert reply.headers["Content-Type"].startswith("text/plain; version=0.0.4")
            promtool("check", "metrics", text=reply.text)
            assert [client.call("next", prefix=prefix).status for prefix in ("A", "")] == [200, 400]


def test_requests_are_counted_and_timed_on_every_front_end(serve, sqlite):
    server = serve(sqlite, frontends=frontends())
    for plugin in PLUGINS:
        with Session(server, plugin) as session:
            assert [session.run("next", prefix=prefix) for prefix in ("A", "A", " ")] == [
                "ok", "ok", "invalid"]
            assert session.run("info", prefix="B") == "not_found"
    metrics = Metrics(server)
    assert {(labels["operation"], labels["outcome"]): value
            for name, labels, value in metrics.samples
            if name == "micro_seq_requests_total" and value} == {
        ("next", "ok"): 6, ("next", "invalid"): 3, ("info", "not_found"): 3}
    buckets = metrics.values("request_duration_seconds_bucket", operation="next")
    assert buckets == sorted(buckets)
    assert buckets[-1] == metrics.total("request_duration_seconds_count", operation="next") == 9
    assert metrics.total("request_duration_seconds_sum", operation="next") > 0


def test_waiting_requests_show_as_queue_depth_and_then_as_groups(serve, sqlite):
    server = serve(sqlite.backend(timeout="60s"))
    assert server.call("next", prefix="A").data
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(server.line()) for _ in range(20)]
        with locked(sqlite):
            for client in clients:
                client.send("NEXT A\n")
            wait_until(lambda: Metrics(server).total("queue_depth") == 20, "the queue to fill")
        assert all(client.reply().startswith("OK") for client in clients)
    metrics = Metrics(server)
    assert metrics.values("queue_depth", backend="main") == [0]
    assert metrics.total("group_size_sum", backend="main") == 21
    assert 2 <= metrics.total("group_size_count", backend="main") <= 3


def test_retries_and_the_time_they_take(serve, sqlite):
    server = serve(sqlite.backend(timeout="500ms"))
    wait_until(lambda: server.call("next", prefix="A").status == 200)
    assert Metrics(server).values("retries_total", backend="main") == [0]
    # To the version guard, an update that changes no row is a lost race.
    sqlite.sql("CREATE TRIGGER lose BEFORE UPDATE ON mdm_sequence BEGIN SELECT RAISE(IGNORE); END")
    assert server.call("generate", prefix="A").status != 200
    metrics = Metrics(server)
    assert metrics.total("retries_total", backend="main") > 0
    assert 0.2 < metrics.total("request_duration_seconds_sum", operation="generate") < 60
    assert metrics.values("request_duration_seconds_bucket", operation="generate", le="0.1") == [0]


def guard_events(server):
    """A series that appeared only at its first event would hide that event from increase()."""
    return [count for guard in ("overlap", "went_back", "rerouted")
            for count in Metrics(server).values("guard_events_total", backend="main", guard=guard)]


def test_each_guard_counts_its_events(serve, sqlite, new_database):
    other = new_database("sqlite")
    assert serve(other).call("next", prefix="MOVED").data
    server = serve(sqlite, other.backend("old"))
    assert guard_events(server) == [0, 0, 0]

    assert server.call("next", prefix="WEB1").data
    assert server.call("advance", prefix="WEB", sequence=10000).data
    assert server.call("next", prefix="WEB").error == "overlap"
    assert guard_events(server) == [1, 0, 0]

    sqlite.sql("UPDATE mdm_sequence SET sequence = 0, version = 0 WHERE prefix = 'WEB1'")
    assert server.call("next", prefix="WEB1").data == "WEB10002"
    assert guard_events(server) == [1, 1, 0]

    assert server.call("next", prefix="MOVED").error == "would_repeat"
    assert guard_events(server) == [1, 1, 1]


def test_sequences_near_their_ceiling_are_counted_until_they_get_room(serve, sqlite):
    server = serve(sqlite, rules=[{"match": "FULL*", "overflow": "refuse"}])

    def near(count):
        wait_until(lambda: Metrics(server).values("sequences_near_ceiling") == [count], count)

    assert server.call("generate", prefix="WIDENS", size=9999).data
    assert server.call("generate", prefix="FULL-A", size=8990).data
    near(0)
    assert server.call("generate", prefix="FULL-A", size=20).data
    assert server.call("next", prefix="FULL-A").data
    near(1)
    assert server.call("generate", prefix="FULL-B", size=9999).data
    near(2)
    row = server.call("info", prefix="FULL-A").data
    assert server.call("update", id=row["id"], codeLength=6).data
    near(1)
    assert server.call("delete", id=row["id"] + 1, force=True).status == 200
    near(0)


def test_callers_cannot_add_label_values(serve, sqlite):
    server = serve(sqlite, frontends=frontends())

    def series_after(word):
        for plugin in PLUGINS:
            with Session(server, plugin) as session:
                session.run("next", prefix=word, key=word)
                session.run("next", series=word)
                session.run("page", backend=word)
        server.ask(word)
        server.call(word)
        status(server, f"/{word}")
        return [sample[:2] for sample in Metrics(server).samples]

    assert series_after("first") == series_after("second")


def test_the_alerts_are_valid_and_name_what_the_server_exports(serve, sqlite):
    promtool("check", "rules", ALERTS)
    server = serve(sqlite)
    for operation in ("next", "generate"):
        assert server.call(operation, prefix="A").data
    metrics = Metrics(server)
    assert set(re.findall(r"micro_seq_\w+", ALERTS.read_text())) <= {s[0] for s in metrics.samples}
    for label, values in re.findall(r'(guard|operation|outcome)[!=~]+"(.*?)"', ALERTS.read_text()):
        assert set(values.split("|")) <= {s[1].get(label) for s in metrics.samples}


# For each alert: its series, with their values a minute when all is well and when it is not.
SCENES = {
    "MicroSeqDown": {'up{job="micro-seq"}': ("1x20", "0x20")},
    "MicroSeqBackendDown": {"micro_seq_backend_up": ("1x20", "0x20")},
    "MicroSeqDatabaseWentBack": {
        'micro_seq_guard_events_total{guard="went_back"}': ("1x20", "0x10 1x10")},
    "MicroSeqBackendHeld": {"micro_seq_backend_held": ("0x20", "1x20")},
    "MicroSeqWitnessUnwritable": {"micro_seq_witness_up": ("1x20", "0x20")},
    "MicroSeqLogLinesDropped": {"micro_seq_log_lines_dropped_total": ("7x20", "0x10 7x10")},
    "MicroSeqDrawsRefusedByGuard": {
        'micro_seq_guard_events_total{guard="overlap"}': ("1x20", "0x10 1x10")},
    "MicroSeqNearCeiling": {"micro_seq_sequences_near_ceiling": ("0x20", "1x20")},
    "MicroSeqTransactionOpenTooLong": {"micro_seq_oldest_undecided_seconds": ("2x20", "0+60x20")},
    "MicroSeqRequestsFailing": {
        'micro_seq_requests_total{outcome="ok"}': ("0+100x20", "0+100x20"),
        'micro_seq_requests_total{outcome="invalid"}': ("0+50x20", "0x20"),
        'micro_seq_requests_total{outcome="unavailable"}': ("0x20", "0+5x20")},
    "MicroSeqDrawsSlow": {
        f'micro_seq_request_duration_seconds_bucket{{operation="next",le="{le}"}}': values
        for le, values in [("0.25", ("0+100x20", "0+90x20")), ("1", ("0+100x20",) * 2),
                           ("+Inf", ("0+100x20",) * 2)]},
    "MicroSeqQueueLong": {"micro_seq_queue_depth": ("50x20", "20000x20")},
}


def test_each_alert_fires_in_trouble_and_only_then(tmp_path):
    assert set(SCENES) == set(re.findall(r"alert: (\w+)", ALERTS.read_text()))
    tests = [{
        "interval": "1m",
        "input_series": [{"series": name, "values": values[trouble]}
                         for name, values in scene.items()],
        "promql_expr_test": [{
            "expr": 'count by (alertname) (ALERTS{alertstate="firing"})', "eval_time": "20m",
            "exp_samples": [{"labels": f'{{alertname="{alert}"}}', "value": 1}] * trouble}],
    } for alert, scene in SCENES.items() for trouble in (0, 1)]
    (tmp_path / "tests.yml").write_text(json.dumps({"rule_files": [str(ALERTS)], "tests": tests}))
    promtool("test", "rules", tmp_path / "tests.yml")


def test_the_manual_is_true(serve, sqlite, tmp_path):
    page, server = "docs/monitoring.md", serve(sqlite)
    run_page(page, server)
    text = (ROOT / page).read_text()
    assert set(re.findall(r"\| `(micro_seq_\w+)` \| (\w+)", text)) == set(
        re.findall(r"# TYPE (\w+) (\w+)", Metrics(server).text))
    assert set(re.findall(r"`(MicroSeq\w+)`", text)) == set(SCENES)
    (tmp_path / "prometheus.yml").write_text(blocks(page, "yaml")[0][1])
    promtool("check", "config", "--syntax-only", tmp_path / "prometheus.yml")
