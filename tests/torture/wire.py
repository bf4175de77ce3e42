"""A client's connection to one server, by HTTP or the line protocol."""

import contextlib
import http.client
import select

from harness import Http, Line
from history import NO_REPLY, OK

ROUTES = {"draw": "generate", "advance": "advance", "update": "update", "delete": "delete",
          "void": "ledger/void", "confirm": "ledger/confirm", "rewind": "ledger/rewind"}


def _command(verb, params):
    return " ".join(["next" if verb == "draw" else verb,
                     *(f"{name}={value}" for name, value in params.items())])


class Wire:
    """Connects when constructed, so that a refused connection is not taken for a lost reply."""

    def __init__(self, server, plugin):
        if plugin == "http":
            self.client = Http(server.address(plugin))
            self.client.connect()
            self.socket, self._ask = self.client.sock, self._ask_http
        else:
            self.client = Line(server.address(plugin))
            self.socket, self._ask = self.client.socket, self._ask_line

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
        except (OSError, http.client.HTTPException):
            self.close()
            return NO_REPLY, None

    def hang_up(self, verb, params):
        """Sends a line command, and is gone before its reply."""
        with contextlib.suppress(OSError):
            self.client.send(_command(verb, params) + "\n")
        self.close()
        return NO_REPLY, None

    def _ask_http(self, verb, params):
        envelope = self.client.call(ROUTES[verb], **params).json
        if "error" in envelope:
            return envelope["error"], envelope["msg"]
        return OK, envelope["data"]

    def _ask_line(self, verb, params):
        status, *words = self.client.ask(_command(verb, params)).split(" ")
        return (OK, words) if status == "OK" else (words[0], " ".join(words[1:]))

    def close(self):
        self.client.close()
