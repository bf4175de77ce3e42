"""A TCP proxy that breaks a plain-text database connection at a chosen statement."""

import contextlib
import re
import select
import socket
import threading
import time

from .process import PATIENCE, free_port

COMMIT = rb"COMMIT(?![A-Za-z_])"


class Proxy:
    """Forwards `port` to `target`, a loopback port that may be changed for later connections."""

    def __init__(self, target):
        self.target, self.port = target, free_port()
        self.cuts = 0
        self.delay = 0  # seconds added to each round trip
        self.requests = []  # the start of what a client sent, once for each round trip
        self._plan = None
        self._lock = threading.Lock()
        self._sockets = set()
        self._listener = socket.create_server(("127.0.0.1", self.port))
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self, when, statement=COMMIT, silent=False):
        """Breaks the next connection that sends `statement`, a regular expression.

        before: the database never gets it. during: it does, and both sides are cut at once.
        after: the database has answered, and the answer is lost.
        `silent` leaves the client waiting instead of closing its side.
        Returns an Event that is set once the cut has happened.
        """
        assert when in ("before", "during", "after")
        done = threading.Event()
        with self._lock:
            self._plan = (re.compile(statement), when, silent, done)
        return done

    def disarm(self):
        with self._lock:
            self._plan = None

    def cut_all(self):
        """Breaks every open connection at once, so that no client can resend on another."""
        with self._lock:
            for sock in self._sockets.copy():
                self._shut(sock)

    def close(self):
        self._shut(self._listener)
        self._listener.close()
        self.cut_all()

    @staticmethod
    def _shut(sock):
        with contextlib.suppress(OSError):
            sock.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client):
        with contextlib.suppress(OSError), client, socket.socket() as database:
            pair = {client, database}
            self._sockets.update(pair)
            try:
                for sock in pair:
                    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                database.connect(("127.0.0.1", self.target))
                self._relay(client, database)
            finally:
                self._sockets.difference_update(pair)

    def _relay(self, client, database):
        poller = select.poll()
        for sock in (client, database):
            poller.register(sock, select.POLLIN)
        last_source = database
        while True:
            for ready, _ in poller.poll():
                source, sink = (client, database) if ready == client.fileno() \
                    else (database, client)
                data = source.recv(1 << 16)
                if not data:
                    return
                if source is client and last_source is database:
                    self.requests.append(data)
                    if self.delay:
                        time.sleep(self.delay)
                last_source = source
                if source is client and (plan := self._claim(data)):
                    self._break(client, database, data, *plan)
                    return
                sink.sendall(data)

    def _claim(self, data):
        with self._lock:
            if not self._plan or not self._plan[0].search(data):
                return None
            plan, self._plan = self._plan, None
            self.cuts += 1
            return plan[1:]

    def _break(self, client, database, data, when, silent, done):
        try:
            if when != "before":
                database.sendall(data)
            if when == "after":
                database.settimeout(PATIENCE)
                database.recv(1 << 16)
                # MySQL answers a query's statements one by one. It hangs up after the last.
                database.shutdown(socket.SHUT_WR)
                while database.recv(1 << 16):
                    pass
        finally:
            self._shut(database)
            done.set()
        while silent and client.recv(1 << 16):
            pass

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
