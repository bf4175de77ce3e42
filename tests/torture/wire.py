"""A client's connection to one server, by HTTP or the line protocol."""

import contextlib
import json
import select

from harness import Line
from harness.clients import Stream
from history import NO_REPLY, OK

ROUTES = {"draw": "sequence/generate",
          **{verb: f"sequence/{verb}" for verb in ("advance", "update", "delete")},
          **{verb: f"ledger/{verb}" for verb in ("void", "confirm", "rewind")}}


def _command(verb, params):
    return " ".join(["next" if verb == "draw" else verb,
                     *(f"{name}={value}" for name, value in params.items())])


class Wire:
    """Connects when constructed, so that a refused connection is not taken for a lost reply."""

    def __init__(self, server, plugin):
        kind, self._ask = (Stream, self._ask_http) if plugin == "http" else (Line, self._ask_line)
        self.client = kind(server.address(plugin))
        self.socket = self.client.socket

    @property
    def usable(self):
        """False once either side has closed: a server sends nothing else unasked."""
        return self.socket.fileno() >= 0 and not select.select([self.socket], [], [], 0)[0]

    def ask(self, verb, params):
        """Returns the outcome, and the result or the error's message."""
        try:
            return self._ask(verb, params)
        except TimeoutError:
            self.close()
            return "silence", None  # no fault lasts this long, so the checker will object
        except OSError:
            self.close()
            return NO_REPLY, None

    def hang_up(self, verb, params):
        """Sends a line command, and is gone before its reply."""
        with contextlib.suppress(OSError):
            self.client.send(_command(verb, params) + "\n")
        self.close()
        return NO_REPLY, None

    def _ask_http(self, verb, params):
        """By hand, since Python's own client would cost more than the server's whole answer."""
        body = json.dumps(params)
        self.client.send(f"POST /micro-seq/{ROUTES[verb]} HTTP/1.1\r\nHost: localhost\r\n"
                         f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
                         f"{body}")
        headers = {}
        while (line := self.client.reader.readline()) != b"\r\n":
            if not line:
                raise ConnectionError("the server closed the connection")
            name, _, value = line.lower().partition(b":")
            headers[name] = value
        length = int(headers[b"content-length"])
        if len(reply := self.client.reader.read(length)) < length:
            raise ConnectionError("the reply was cut short")
        envelope = json.loads(reply)
        if "error" in envelope:
            return envelope["error"], envelope["msg"]
        return OK, envelope["data"]

    def _ask_line(self, verb, params):
        status, *words = self.client.ask(_command(verb, params)).split(" ")
        return (OK, words) if status == "OK" else (words[0], " ".join(words[1:]))

    def close(self):
        self.client.close()
