"""Small clients for HTTP and the line protocol.

An address is (host, port) or the path of a Unix socket. `ca` turns verified TLS on.
"""

import http.client
import json
import re
import socket
import ssl
from urllib.parse import urlencode

from .process import PATIENCE

READS = ("sequence/preview", "sequence/page", "sequence/info", "ledger/page", "ledger/export",
         "backend/list", "token/info", "series/page", "series/info", "tenant/page", "ledger/audit",
         "sequence/parse")


def connect(address, ca=None, timeout=PATIENCE):
    if isinstance(address, tuple):
        sock = socket.create_connection(address, timeout)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    else:
        sock = socket.socket(socket.AF_UNIX)
        sock.settimeout(timeout)
        sock.connect(str(address))
    if ca:
        return ssl.create_default_context(cafile=ca).wrap_socket(sock, server_hostname="localhost")
    return sock


def quote(value):
    """A value as one word of a line command."""
    return '"' + str(value).replace("\\", "\\\\").replace('"', '\\"') + '"'


def words(text):
    """Splits a reply line at its spaces and undoes the quoting."""
    return [re.sub(r'\\(["\\])|"', lambda match: match[1] or "", word) if '"' in word else word
            for word in re.findall(r'(?:"(?:\\.|[^"\\])*"|[^ "])+', text)]


def fields(line):
    """The name=value pairs of an `OK` or `* ` line, all as text."""
    return dict(word.split("=", 1) for word in words(line)[1:])


class Stream:
    """A connection that the line and RESP clients read and write."""

    def __init__(self, address, ca=None, timeout=PATIENCE):
        self.socket = connect(address, ca, timeout)
        self.reader = self.socket.makefile("rb")

    def send(self, data):
        """Sends text or bytes as they are, without adding a line end."""
        self.socket.sendall(data.encode() if isinstance(data, str) else data)

    def rest(self):
        """All bytes until the server closes the connection."""
        return self.reader.read()

    def close(self):
        self.reader.close()
        self.socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class Line(Stream):
    def __init__(self, address, token=None, ca=None, timeout=PATIENCE):
        super().__init__(address, ca, timeout)
        if token:
            self.ok(f"AUTH {quote(token)}")

    def reply(self):
        """The next OK or ERR line. The `* ` lines before it are left in `rows`."""
        self.rows = []
        while True:
            raw = self.reader.readline()
            if not raw.endswith(b"\n"):
                raise ConnectionError(f"the server closed the connection after {raw!r}")
            line = raw.decode().rstrip("\r\n")
            if not line.startswith("* "):
                return line
            self.rows.append(line)

    def ask(self, command):
        self.send(command + "\n")
        return self.reply()

    def ok(self, command):
        """Demands success, and returns the unquoted words after OK."""
        line = self.ask(command)
        assert line.split(" ")[0] == "OK", f"{command} -> {line}"
        return words(line)[1:]


class Reply:
    def __init__(self, response):
        self.status, self.headers, self.body = response.status, response.headers, response.read()

    @property
    def text(self):
        return self.body.decode()

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def data(self):
        """Demands success."""
        assert self.status == 200, self
        return self.json["data"]

    @property
    def error(self):
        """The error's name, or None after a success."""
        return self.json.get("error")

    @property
    def msg(self):
        return self.json["msg"]

    def __repr__(self):
        return f"<{self.status} {self.body[:500].decode(errors='replace')}>"


class Http(http.client.HTTPConnection):
    """One keep-alive connection, opened at the first request and again after a close."""

    def __init__(self, address, token=None, ca=None, timeout=PATIENCE):
        super().__init__(*(address if isinstance(address, tuple) else ["localhost"]),
                         timeout=timeout)
        self.address, self.ca = address, ca
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    def connect(self):
        self.sock = connect(self.address, self.ca, self.timeout)

    def fetch(self, method, path, body=None, headers=None):
        """Any request, with the path and body as given."""
        try:
            self.request(method, path, body.encode() if isinstance(body, str) else body,
                         {**self.headers, **(headers or {})})
            return Reply(self.getresponse())
        except (OSError, http.client.HTTPException):
            self.close()
            raise

    def get(self, path, headers=None):
        return self.fetch("GET", path, headers=headers)

    def call(self, operation, headers=None, **params):
        """Runs an operation, such as "next" or "ledger/void", with its proper method."""
        route = operation if "/" in operation else f"sequence/{operation}"
        if route not in READS:
            return self.fetch("POST", f"/micro-seq/{route}", json.dumps(params, ensure_ascii=False),
                              {"Content-Type": "application/json", **(headers or {})})
        params.update({f"vars.{name}": value for name, value in params.pop("vars", {}).items()})
        return self.get(f"/micro-seq/{route}?{urlencode(params)}", headers)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
