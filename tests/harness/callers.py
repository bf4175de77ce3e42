"""One way to run an operation through any front end, so that a test can hold all to one answer.

A caller is `call(operation, **params)`. It returns a code, a list of codes, a record or a list
of records, with every value as text and null as "". An error raises Refused. A series' `vars`
and `warnings` stay as each front end spells them.
"""

import contextlib

from .clients import fields, quote, words
from .resp import Failure, Resp

PLUGINS = ("http", "line", "resp")
ALL_FRONTENDS = [{"plugin": plugin, "listen": "127.0.0.1:0"} for plugin in PLUGINS]

# The HTTP route, the command, and the shape of the result.
OPERATIONS = {
    "next": ("next", "NEXT", "code"),
    "generate": ("generate", "NEXT", "codes"),
    "preview": ("preview", "PEEK", "code"),
    "page": ("page", "LIST", "records"),
    "info": ("info", "SHOW", "record"),
    "create": ("create", "CREATE", "record"),
    "update": ("update", "UPDATE", "record"),
    "advance": ("advance", "ADVANCE", "record"),
    "delete": ("delete", "DELETE", "nothing"),
    "ledger": ("ledger/page", "LEDGER", "records"),
    "void": ("ledger/void", "VOID", "record"),
    "confirm": ("ledger/confirm", "CONFIRM", "record"),
    "rewind": ("ledger/rewind", "REWIND", "record"),
    "limit": ("limit", "LIMIT", "record"),
    "audit": ("ledger/audit", "AUDIT", "record"),
    "series_page": ("series/page", "SERIES", "records"),
    "series_info": ("series/info", "DESCRIBE", "record"),
    "define": ("series/define", "DEFINE", "record"),
    "undefine": ("series/undefine", "UNDEFINE", "nothing"),
    "tenants": ("tenant/page", "TENANTS", "records"),
    "parse": ("parse", "PARSE", "record"),
}
# RESP2 sends these as 0 and 1.
FLAGS = ("ledger", "closed", "more", "complete", "intact", "drawn", "orderedDates")
TABLES = ("ranges", "sequences", "openRanges")


class Refused(Exception):
    def __init__(self, error, msg):
        super().__init__(error, msg)
        self.error, self.msg = error, msg


@contextlib.contextmanager
def refused(error, *named):
    """Demands that error from the block, with each of `named` in its message."""
    try:
        yield
    except Refused as refusal:
        assert refusal.error == error and all(name in refusal.msg for name in named), refusal
    else:
        raise AssertionError(f"expected {error}, but it succeeded")


def _as_text(value):
    if isinstance(value, dict):
        return {name: _as_text(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_as_text(each) for each in value]
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def _options(params):
    variables = {f"vars.{name}": value for name, value in params.pop("vars", {}).items()}
    return _as_text({**params, **variables}).items()


def _over_http(server, token, operation, params):
    route, _, shape = OPERATIONS[operation]
    reply = server.call(route, token, **params)
    if reply.error:
        raise Refused(reply.error, reply.msg)
    return reply.data["records"] if shape == "records" else reply.data


def _line_record(line):
    record = fields(line)
    if "openRanges" in record:
        spans = [span.split("-") for span in record["openRanges"].split(",") if span]
        record["openRanges"] = [{"first": span[0], "last": span[-1]} for span in spans]
    return record


def _line_audit(line, rows):
    """A range belongs to the sequence in a row before it, or else to the whole."""
    audit = owner = {**fields(line), "ranges": [], "sequences": []}
    for row in map(fields, rows):
        if "state" in row:
            owner["ranges"].append(row)
        else:
            owner = {**row, "ranges": []}
            audit["sequences"].append(owner)
    return audit


def _over_line(server, token, operation, params):
    _, command, shape = OPERATIONS[operation]
    with server.line(token=token) as client:
        line = client.ask(" ".join([command, *(f"{n}={quote(v)}" for n, v in _options(params))]))
    if line.startswith("ERR "):
        raise Refused(*line.split(" ", 2)[1:])
    if shape == "records":
        return [_line_record(row) for row in client.rows]
    if shape == "record":
        return _line_audit(line, client.rows) if operation == "audit" else _line_record(line)
    return words(line)[1:] if shape == "codes" else "".join(words(line)[1:])


def _over_resp(server, token, operation, params):
    def member(name, value):
        if name in TABLES:
            return [record(each) for each in value]
        return bool(value) if name in FLAGS else value

    def record(flat):
        return {name: member(name, value)
                for name, value in zip(flat[::2], flat[1::2], strict=True)}

    _, command, shape = OPERATIONS[operation]
    with Resp(server.address("resp")) as client:
        if token:
            client.ask("AUTH", token)
        reply = client.ask(command, *(f"{name}={value}" for name, value in _options(params)))
    if isinstance(reply, Failure):
        raise Refused(*reply.text.split(" ", 2)[1:])
    if shape == "records":
        return [record(each) for each in reply]
    if shape == "record":
        return record(reply)
    return None if shape == "nothing" else reply


def caller(server, plugin="http", token=None):
    send = {"http": _over_http, "line": _over_line, "resp": _over_resp}[plugin]
    return lambda operation, **params: _as_text(send(server, token, operation, params))
