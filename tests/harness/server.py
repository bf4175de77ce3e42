"""The micro-seq program: its commands, and a running server."""

import atexit
import json
import os
import re
import subprocess
import tempfile
import weakref
from pathlib import Path
from signal import SIGCONT, SIGHUP, SIGTERM

from .clients import Http, Line
from .process import PATIENCE, build_dir, freeze_tree, thaw_tree, wait_until

FRONTENDS = [{"plugin": plugin, "listen": "127.0.0.1:0"} for plugin in ("http", "line")]
SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|SUMMARY): \w+Sanitizer|: runtime error: "
                              r"|GLib-(CRITICAL|WARNING)")


def binary():
    return build_dir() / "bin" / "micro-seq"


def write_config(path, config):
    """Writes text or bytes as they are, and a dict as JSON, which is YAML too."""
    if isinstance(config, dict):
        config = json.dumps(config, indent=1, ensure_ascii=False, default=str)
    Path(path).write_bytes(config.encode() if isinstance(config, str) else config)
    return Path(path)


def cli(*args, env=None, program=None, timeout=PATIENCE, **options):
    """Runs a command to its end and returns the CompletedProcess, with text output."""
    done = subprocess.run([program or binary(), *map(str, args)], capture_output=True,
                          encoding="utf-8", errors="replace", env={**os.environ, **(env or {})},
                          timeout=timeout, **options)
    assert not SANITIZER_REPORT.search(done.stderr), done.stderr
    return done


def _address(text):
    if text.startswith("unix:"):
        return text[len("unix:"):]
    host, _, port = text.rpartition(":")
    return host.strip("[]"), int(port)


class Server:
    """A server in a new folder under `parent`, ready once constructed.

    A dict without `frontends` gets HTTP and line on ports of the kernel's choice, which change
    at each start. `wrapper` is a command to run it under, such as prlimit.
    """

    def __init__(self, config, parent, env=None, program=None, wrapper=()):
        self.folder = Path(tempfile.mkdtemp(prefix="server-", dir=parent))
        self.config_path = self.folder / "micro-seq.yaml"
        self.log_path = self.folder / "log"
        self.env = dict(env or {})
        self.command = [*wrapper, program or binary(), "serve", "-c", self.config_path]
        self.process = None
        self._clients = weakref.WeakSet()
        self.configure(config)
        atexit.register(self.kill)
        self.start()

    def configure(self, config):
        """Rewrites the configuration file; the server reads it at the next start or reload."""
        self.config = {"frontends": FRONTENDS, **config} if isinstance(config, dict) else config
        write_config(self.config_path, self.config)

    def start(self):
        with open(self.log_path, "ab") as log:
            self._log_start = log.tell()
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, env={**os.environ, **self.env},
                stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self.wait_log(r"(?m) info ready$")
        self.listeners = [(plugin, _address(text)) for plugin, text
                          in re.findall(r"(?m) info (\S+) listening on (.+)$", self.log)]

    @property
    def pid(self):
        return self.process.pid

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    @property
    def log(self):
        """What the server has logged since it last started."""
        return self.log_path.read_bytes()[self._log_start:].decode(errors="replace")

    def wait_log(self, pattern, since=0):
        """Waits for a regular expression to match in log[since:], and returns the match."""
        def search():
            running = self.running
            match = re.search(pattern, self.log[since:])
            assert match or running, f"exit status {self.process.returncode}:\n{self.log}"
            return match
        return wait_until(search, f"{pattern!r} in {self.log_path}")

    def address(self, plugin, index=0):
        return [address for name, address in self.listeners if name == plugin][index]

    def url(self, path="", index=0):
        host, port = self.address("http", index)
        return f"http://{host}:{port}{path}"

    def http(self, index=0, **options):
        return self._track(Http(self.address("http", index), **options))

    def line(self, index=0, **options):
        return self._track(Line(self.address("line", index), **options))

    def _track(self, client):
        self._clients.add(client)
        return client

    def call(self, operation, token=None, **params):
        """One HTTP operation on a connection of its own."""
        with self.http(token=token) as client:
            return client.call(operation, **params)

    def ask(self, command, token=None):
        """One line command on a connection of its own."""
        with self.line(token=token) as client:
            return client.ask(command)

    def signal(self, number):
        self.process.send_signal(number)

    def freeze(self):
        freeze_tree(self.process)

    def thaw(self):
        thaw_tree(self.process)

    def reload(self, config=None):
        """Sends SIGHUP, and returns the log line that says how it went."""
        if config is not None:
            self.configure(config)
        since = len(self.log)
        self.signal(SIGHUP)
        return self.wait_log(r"(?m)^(.*(?:reloaded|reload refused).*)\n", since)[1]

    def stop(self, number=SIGTERM):
        """Demands a clean exit, also of a server that has already ended by itself."""
        self.signal(SIGCONT)
        self.signal(number)
        try:
            status = self.process.wait(PATIENCE)
        finally:
            self.kill()
        assert status == 0, f"exit status {status}:\n{self.log}"

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None
            assert not SANITIZER_REPORT.search(self.log), self.log

    def restart(self, config=None):
        self.stop()
        if config is not None:
            self.configure(config)
        self.start()

    def close(self):
        try:
            if self.process:
                self.stop()
        finally:
            for client in list(self._clients):
                client.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
