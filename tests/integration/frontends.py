"""One way to run an operation on HTTP, line or RESP, for what must hold on all three."""

import json
from http.client import parse_headers

from harness import Http, Line
from harness.clients import quote

PLUGINS = ("http", "line", "resp")
COMMANDS = {
    "next": "NEXT", "generate": "NEXT", "preview": "PEEK", "page": "LIST", "info": "SHOW",
    "create": "CREATE", "update": "UPDATE", "advance": "ADVANCE", "delete": "DELETE",
    "ledger/page": "LEDGER", "ledger/void": "VOID", "backend/list": "BACKENDS",
    "token/info": "WHOAMI",
}


def frontends(*plugins, **options):
    """The `frontends` of a configuration: all three unless some are named."""
    return [{"plugin": plugin, "listen": "127.0.0.1:0", **options} for plugin in plugins or PLUGINS]


def frame(*words):
    encoded = [str(word).encode() for word in words]
    return b"*%d\r\n" % len(encoded) + b"".join(b"$%d\r\n%s\r\n" % (len(w), w) for w in encoded)


def draw_request(plugin, prefix, size=1):
    """The bytes of one draw."""
    if plugin == "http":
        return (f"POST /micro-seq/sequence/generate?prefix={prefix}&size={size} HTTP/1.1\r\n"
                "Host: localhost\r\nContent-Length: 0\r\n\r\n").encode()
    words = ("NEXT", prefix, f"size={size}")
    return frame(*words) if plugin == "resp" else " ".join(words).encode() + b"\n"


def read_to_end(sock):
    """All bytes until the server ends the connection, politely or not."""
    received = bytearray()
    try:
        while data := sock.recv(1 << 16):
            received += data
    except ConnectionResetError:
        pass
    return bytes(received)


class Session:
    """One connection. Each answer is "ok" or the error's name, with its wording left in `text`."""

    def __init__(self, server, plugin, token=None, ca=None):
        self.plugin, self.token = plugin, token
        self.client = Line(server.address(plugin), ca=ca)
        self.socket, self.reader = self.client.socket, self.client.reader
        if token and plugin != "http":
            assert self.command("AUTH", token) == "ok", self.text

    def run(self, operation, **params):
        if self.plugin != "http":
            return self.command(COMMANDS[operation], *(f"{k}={v}" for k, v in params.items()))
        client = Http(("localhost", 80), token=self.token)
        client.sock, client.auto_open = self.socket, False
        reply = client.call(operation, **params)
        self.text = reply.text
        return reply.error or "ok"

    def command(self, *words):
        if self.plugin == "resp":
            self.socket.sendall(frame(*words))
        else:
            parts = [word.partition("=") for word in words[1:]]
            line = [name + "=" + quote(value) if sign else quote(name)
                    for name, sign, value in parts]
            self.client.send(" ".join([words[0], *line]) + "\n")
        return self.answer()

    def answer(self):
        """Reads the next reply."""
        if self.plugin == "http":
            status = int(self.reader.readline().split()[1])
            length = parse_headers(self.reader)["Content-Length"]
            self.text = self.reader.read(int(length)).decode()
            return "ok" if status == 200 else json.loads(self.text)["error"]
        if self.plugin == "line":
            last = self.client.reply()
            self.text = "\n".join([*self.client.rows, last])
        else:
            last = self.text = self._resp_value()
        return last.split()[1] if last.startswith(("ERR ", "-")) else "ok"

    def _resp_value(self):
        head = self.reader.readline().decode().rstrip()
        if not head:
            raise ConnectionError("the server closed the connection")
        if head[0] == "*":
            return "[" + " ".join(self._resp_value() for _ in range(int(head[1:]))) + "]"
        if head[0] == "$" and head != "$-1":
            return self.reader.read(int(head[1:]) + 2)[:-2].decode()
        return head

    def close(self):
        self.client.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
