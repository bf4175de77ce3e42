"""SIGHUP: tokens, series and certificates change under a running server, or nothing does."""

import shutil
import threading
from pathlib import Path

import pytest

from frontends import PLUGINS, Session, frontends
from harness import Authority, in_parallel
from resources import assert_serving

OLD, NEW = "the-old-secret-0123456789", "the-new-secret-0123456789"


def tokens(secret, **changes):
    return [{"name": "shop", "secret": secret, "role": "admin", **changes}]


def series(text):
    return [{"name": "order", "pattern": text + "{n:3}"}]


def reload(server, **changes):
    """Changes top-level keys, where None removes one, and tells whether the file was taken."""
    config = {key: value for key, value in {**server.config, **changes}.items() if value}
    return "reload refused" not in server.reload(config)


@pytest.fixture
def running(serve, sqlite):
    return serve(sqlite, frontends=frontends(), tokens=tokens(OLD), series=series("A-"))


@pytest.mark.parametrize("plugin", PLUGINS)
@pytest.mark.parametrize("now, outcome", [
    (tokens(NEW), "unauthorized"), (tokens(NEW, name="other"), "unauthorized"),
    (tokens(OLD, role="read"), "forbidden"), (tokens(OLD, match="INV*"), "forbidden"),
    (tokens(NEW, name="other") + tokens(OLD), "ok"),
], ids=["new secret", "removed", "lower role", "narrower match", "kept"])
def test_open_connections_follow_their_token(running, plugin, now, outcome):
    with Session(running, plugin, OLD) as session:
        assert session.run("next", prefix="A") == "ok"
        assert reload(running, tokens=now)
        assert session.run("next", prefix="A") == outcome


@pytest.mark.parametrize("plugin", PLUGINS)
def test_the_first_token_closes_anonymous_connections_out(serve, sqlite, plugin):
    server = serve(sqlite, frontends=frontends())
    with Session(server, plugin) as session:
        assert session.run("next", prefix="A") == "ok"
        assert reload(server, tokens=tokens(NEW))
        assert session.run("next", prefix="A") == "unauthorized"
    assert server.call("next", NEW, prefix="A").data == "A0002"


def test_a_secret_file_is_read_again(serve, sqlite, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text(OLD)
    server = serve(sqlite, tokens=[{"name": "shop", "secret_file": secret, "role": "admin"}])
    secret.write_text(NEW)
    assert reload(server)
    assert [server.call("page", token).status for token in (OLD, NEW)] == [401, 200]


def test_removing_the_last_token_brings_the_host_check_back(running):
    assert reload(running, tokens=None)
    with running.http() as client:
        assert client.call("page").status == 200
        assert client.call("page", headers={"Host": "other.example"}).status == 403


@pytest.mark.parametrize("also", [{}, {"frontends": frontends("http")},
                                  {"frontends": frontends("http", allow_anonymous=True,
                                                          listen="0.0.0.0:0")}],
                         ids=["alone", "moved to loopback", "with allow_anonymous"])
def test_a_public_listener_never_loses_its_tokens(serve, sqlite, also):
    """What counts is the listener as it runs, since a change to it waits for a restart."""
    server = serve(sqlite, frontends=frontends("http", listen="0.0.0.0:0"), tokens=tokens(OLD))
    server.listeners = [("http", ("127.0.0.1", server.address("http")[1]))]
    assert not reload(server, tokens=None, **also)
    assert [server.call("page", token).status for token in (None, OLD)] == [401, 200]


def test_series_change(running):
    assert running.call("next", OLD, series="order").data == "A-001"
    assert reload(running, series=series("B-"))
    assert running.call("next", OLD, series="order").data == "B-002"
    assert reload(running, series=None)
    assert running.call("next", OLD, series="order").error == "not_found"
    assert "restart" not in running.log


@pytest.mark.parametrize("fault", ["unknown key", "bad pattern", "not YAML", "empty", "gone"])
def test_a_bad_file_changes_nothing(running, fault):
    good = {**running.config, "tokens": tokens(NEW), "series": series("B-")}
    if fault == "gone":
        running.config_path.unlink()
    line = running.reload({"unknown key": {**good, "colour": "red"}, "gone": None, "empty": "",
                           "bad pattern": {**good, "series": series("{week}")},
                           "not YAML": "tokens: [\n"}[fault])
    assert "reload refused" in line and "micro-seq.yaml" in line
    assert running.call("next", NEW, series="order").error == "unauthorized"
    assert running.call("next", OLD, series="order").data == "A-001"
    assert "reloaded" in running.reload(good)
    assert running.call("next", NEW, series="order").data == "B-002"


@pytest.mark.parametrize("change", [
    {"rules": [{"match": "*", "auto_create": False}]}, {"language": "zh"}, {"key_ttl": "1h"},
    {"frontends": frontends("http")},
    {"backends": [{"name": "main", "driver": "sqlite", "path": "other.db"}]},
], ids=lambda change: next(iter(change)))
def test_other_changes_wait_for_a_restart_and_hold_series_back(running, sqlite, change):
    for _ in range(2):  # the second time, the file still differs from what runs
        since = len(running.log)
        assert reload(running, tokens=tokens(NEW), series=series("B-"), **change)
        running.wait_log("restart", since)
    assert running.call("next", OLD, series="order").error == "unauthorized"
    assert running.ask("NEXT series=order", NEW) == "OK A-001"
    assert sqlite.counter("A-") == 1


@pytest.fixture
def renewal(tmp_path):
    """The authority and the files of a certificate that differs from the one in use."""
    authority = Authority(tmp_path, "second-ca")
    return authority.certificate, authority.issue("renewed")


@pytest.mark.parametrize("how", ["files replaced", "paths changed"])
def test_a_new_certificate_serves_new_connections(serve, sqlite, authority, renewal, how):
    tls = authority.issue()
    server = serve(sqlite, frontends=frontends(tls=tls))
    sessions = [Session(server, plugin, ca=authority.certificate) for plugin in PLUGINS]
    ca, renewed = renewal
    if how == "files replaced":
        for part in tls:
            shutil.copy(renewed[part], tls[part])
    assert reload(server, frontends=frontends(tls=tls if how == "files replaced" else renewed))
    for session in sessions:
        with session:
            assert_serving(server, session.plugin, ca)
            assert session.run("next", prefix="A") == "ok"


def test_one_bad_certificate_holds_everything_back(serve, sqlite, authority, renewal):
    first, second = authority.issue("first"), authority.issue("second")
    server = serve(sqlite, frontends=frontends("http", tls=first) + frontends("line", tls=second))
    for part in first:
        shutil.copy(renewal[1][part], first[part])
    Path(second["key"]).write_text("half written")
    assert not reload(server, tokens=tokens(NEW))
    for plugin in ("http", "line"):
        assert_serving(server, plugin, authority.certificate)


def test_a_reload_never_turns_tls_off(serve, sqlite, authority):
    server = serve(sqlite, frontends=frontends(tls=authority.issue()))
    reload(server, frontends=frontends())
    server.wait_log("restart")
    for plugin in PLUGINS:
        assert_serving(server, plugin, authority.certificate)


@pytest.mark.threads
def test_requests_in_flight_are_not_disturbed(running, sqlite):
    done = threading.Event()

    def work(index):
        drawn = 0
        with Session(running, PLUGINS[index % 3], OLD) as session:
            while not done.is_set():
                assert session.run("next", series="order") == "ok", session.text
                assert session.run("page") == "ok", session.text
                drawn += 1
        return drawn

    def reload_often():
        try:
            for turn in range(30):
                assert reload(running, series=series("AB"[turn % 2] + "-"),
                              tokens=tokens(OLD, match="?-*" if turn % 2 else "*"))
        finally:
            done.set()
        return 0

    drawn = sum(in_parallel(7, lambda index: work(index) if index < 6 else reload_often()))
    assert 0 < drawn == max(sqlite.counter(prefix) or 0 for prefix in ("A-", "B-"))
