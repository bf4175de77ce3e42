"""Fixtures for every suite. Database servers start on first use, once a run."""

import collections
import contextlib
import itertools

import pytest

pytest.register_assert_rewrite("harness")

from harness import (DRIVERS, Authority, Database, Mysql, Postgres, Proxy, Server,  # noqa: E402
                     Sqlite)
from harness.callers import PLUGINS  # noqa: E402
from harness.templates import from_template  # noqa: E402


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Of a test for every front end on every driver, keeps one front end for each driver.

    Plugins only translate and drivers only store, so the other pairs would show nothing new.
    """
    grids = collections.defaultdict(dict)
    for item in items:
        params = dict(item.callspec.params) if hasattr(item, "callspec") else {}
        names = [name for name, value in params.items() if value in PLUGINS]
        if "database" in params and len(names) == 1:
            pair = params.pop("database"), params.pop(names[0])
            grids[item.function, repr(params)][pair] = item

    surplus = set()
    for grid in grids.values():
        drivers, plugins = (list(dict.fromkeys(side)) for side in zip(*grid))
        if len(plugins) <= len(drivers) and len(grid) == len(drivers) * len(plugins):
            kept = set(zip(drivers, itertools.cycle(plugins)))
            surplus |= {item for pair, item in grid.items() if pair not in kept}
    items[:] = [item for item in items if item not in surplus]


@pytest.fixture(scope="session")
def pgsql_server():
    with from_template(Postgres) as server:
        yield server


@pytest.fixture(scope="session")
def mysql_server():
    with from_template(Mysql) as server:
        yield server


@pytest.fixture
def new_database(request, tmp_path):
    """new_database(driver) makes an empty database that lasts for this test."""
    made = []
    numbers = itertools.count(1)

    def make(driver):
        if driver == "sqlite":
            return Sqlite(tmp_path / f"test{next(numbers)}.db")
        made.append(request.getfixturevalue(f"{driver}_server").database())
        return made[-1]

    yield make
    for database in made:
        database.server.start()  # the test may have left it frozen or down
        database.drop()


@pytest.fixture(params=DRIVERS)
def database(request, new_database):
    """An empty database: the test runs once for each driver."""
    return new_database(request.param)


@pytest.fixture
def sqlite(new_database):
    return new_database("sqlite")


@pytest.fixture
def serve(new_database, tmp_path):
    """serve(backend, ..., **top-level keys) starts a server that must end cleanly.

    A backend is a Database or a dict. Asking for new_database makes servers stop before their
    databases go.
    """
    with contextlib.ExitStack() as stack:
        def start(*backends, env=None, program=None, wrapper=(), **config):
            config["backends"] = [each.backend() if isinstance(each, Database) else each
                                  for each in backends]
            return stack.enter_context(Server(config, tmp_path, env, program, wrapper))
        yield start


@pytest.fixture
def server(serve, database):
    """A server with HTTP and line on an empty database: once for each driver."""
    return serve(database)


@pytest.fixture
def proxy(database):
    """In front of the database's server, to cut its connections."""
    with Proxy(database.server.port) as running:
        yield running


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path)
