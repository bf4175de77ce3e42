"""Reads a server's /metrics."""

import re


class Metrics:
    """One scrape. `samples` holds (name, labels, value)."""

    def __init__(self, server, token=None):
        with server.http(token=token) as client:
            reply = client.get("/metrics")
        assert reply.status == 200, reply
        self.text = reply.text
        self.samples = [
            (name, dict(re.findall(r'(\w+)="((?:\\.|[^"\\])*)"', labels)), float(value))
            for name, labels, value in re.findall(r"(?m)^(\w+)(\{.*\})? (\S+)$", self.text)]

    def values(self, name, **labels):
        """Of the series micro_seq_`name` that have these labels."""
        return [value for found, has, value in self.samples
                if found == f"micro_seq_{name}" and labels.items() <= has.items()]

    def total(self, name, **labels):
        return sum(self.values(name, **labels))
