"""Proxies in a process of their own.

In the clients' process, each statement of a server would queue behind them for Python's lock.
"""

import json
import os
import subprocess
import sys
from collections import deque

from harness import ROOT, Proxy


class Proxies:
    """`count` proxies to the port `target`. One thread at a time may use this."""

    def __init__(self, target, count):
        self._process = subprocess.Popen(
            [sys.executable, __file__, str(target), str(count)], text=True, bufsize=1,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": str(ROOT / "tests")})
        self.ports = json.loads(self._process.stdout.readline())

    def cut(self, index, when, silent, patience):
        """As Proxy.cut(). Returns whether a COMMIT came to be cut within `patience` seconds."""
        print(json.dumps([index, when, silent, patience]), file=self._process.stdin)
        return json.loads(self._process.stdout.readline())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate()


def main(target, count):
    """Answers each line of input with one of output, and ends with the input."""
    proxies = [Proxy(target) for _ in range(count)]
    for proxy in proxies:
        proxy.requests = deque(maxlen=0)  # a long run would fill the memory with them
    print(json.dumps([proxy.port for proxy in proxies]), flush=True)
    for index, when, silent, patience in map(json.loads, sys.stdin):
        cut = proxies[index].cut(when, silent=silent)
        cut.wait(patience)
        proxies[index].disarm()
        print(json.dumps(cut.is_set()), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
