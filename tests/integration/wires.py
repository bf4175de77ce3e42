"""The operations over HTTP and over the line protocol, behind one face."""

from harness import fields
from harness.clients import quote, words

INT64_MAX = 2**63 - 1

# Text that breaks naive quoting, printf, LIKE, or the statement parser in libdbi's SQLite driver.
NASTY = [
    "xfromx", "a from (", "x select f( y", "a(b", "x select max(1) as sequence y", "a from b",
    "O'Brien", "'; DROP TABLE mdm_sequence; --", 'say "hi"', "back\\slash\\", "\\'", "%s%n%d",
    "100%_", "$1", "?", "${HOME}", "a=b", "`x`", "/* */", "<b>&amp;", "订单-", "😀", "😁", "e\u0301",
    "\u00e9", "NULL", "-", "* ", "OK", "a  b",
]


class Wire:
    def ok(self, operation, **params):
        error, result = self.run(operation, params)
        assert error is None, f"{operation} {params}: {error} {result}"
        return result

    def refused(self, expected, operation, **params):
        """Demands that error, and returns its message."""
        error, result = self.run(operation, params)
        assert error == expected, f"{operation} {params}: {error} {result}"
        return result


class HttpWire(Wire):
    def __init__(self, server):
        self.client = server.http()

    def run(self, operation, params):
        reply = self.client.call(operation, **params)
        return reply.error, reply.msg if reply.error else reply.data


class LineWire(Wire):
    COMMANDS = {"generate": "NEXT", "page": "LIST", "info": "SHOW"}
    NUMBERS = {"id", "sequence", "codeLength", "sort", "version",
               "current", "size", "offset", "total", "count"}

    def __init__(self, server):
        self.client = server.line()

    def run(self, operation, params):
        options = [f"{name}={quote(str(value).lower() if isinstance(value, bool) else value)}"
                   for name, value in params.items()]
        line = self.client.ask(" ".join([self.COMMANDS.get(operation, operation), *options]))
        if line.startswith("ERR "):
            return tuple(line.split(" ", 2)[1:])
        if operation == "next":
            (code,) = words(line)[1:]
            return None, code
        if operation == "generate":
            return None, words(line)[1:]
        if operation == "page":
            return None, {**self.record(line), "records": list(map(self.record, self.client.rows))}
        return None, self.record(line) or None

    def record(self, line):
        return {name: int(value) if name in self.NUMBERS else value or None
                for name, value in fields(line).items()}


WIRES = {"http": HttpWire, "line": LineWire}
