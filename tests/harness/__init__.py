"""Real servers, databases and clients for the tests. Nothing here needs pytest."""

from .certs import Authority
from .clients import Http, Line, Reply, fields
from .database import Database, DatabaseServer, Sqlite
from .mysql import Mysql
from .postgres import Postgres
from .process import ROOT, build_dir, free_port, in_parallel, wait_until
from .proxy import Proxy
from .server import Server, binary, cli, write_config

DRIVERS = ("sqlite", "pgsql", "mysql")

__all__ = [
    "Authority", "DRIVERS", "Database", "DatabaseServer", "Http", "Line", "Mysql", "Postgres",
    "Proxy", "ROOT", "Reply", "Server", "Sqlite", "binary", "build_dir", "cli", "fields",
    "free_port", "in_parallel", "wait_until", "write_config",
]
