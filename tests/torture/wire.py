"""A client's connection to one server, by HTTP or the line protocol."""

import http.client
import select

from harness import Http, Line
from history import NO_REPLY, OK

LINE_WORDS = {"draw": "NEXT", "advance": "ADVANCE", "void": "VOID"}
ROUTES = {"draw": "generate", "advance": "advance", "void": "ledger/void"}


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
        """Returns the outcome and, if that is OK, the result."""
        try:
            return self._ask(verb, params)
        except TimeoutError:
            self.close()
            return "silence", None  # no fault lasts this long, so the checker will object
        except (OSError, http.client.HTTPException):
            self.close()
            return NO_REPLY, None

    def _ask_http(self, verb, params):
        envelope = self.client.call(ROUTES[verb], **params).json
        if "error" in envelope:
            return envelope["error"], None
        return OK, envelope["data"]

    def _ask_line(self, verb, params):
        options = " ".join(f"{name}={value}" for name, value in params.items())
        status, *words = self.client.ask(f"{LINE_WORDS[verb]} {options}").split(" ")
        return (OK, words) if status == "OK" else (words[0], None)

    def close(self):
        self.client.close()
