"""A RESP2 and RESP3 client that keeps the reply's type, which stock clients hide."""

from dataclasses import dataclass

from .clients import Stream


@dataclass
class Status:
    text: str


@dataclass
class Failure:
    text: str


def encode(*words):
    """One command as an array of bulk strings."""
    parts = [word if isinstance(word, bytes) else str(word).encode() for word in words]
    return b"*%d\r\n" % len(parts) + b"".join(b"$%d\r\n%s\r\n" % (len(p), p) for p in parts)


class Resp(Stream):
    def reply(self):
        """A Status, a Failure, or str (bulk), int, None, bool, list or dict."""
        line = self.reader.readline()
        if not line.endswith(b"\r\n"):
            raise ConnectionError(f"the server closed the connection after {line!r}")
        kind, text = chr(line[0]), line[1:-2].decode()
        if kind == "_" or (kind in "$*" and text == "-1"):
            return None
        if kind == "$":
            data = self.reader.read(int(text) + 2)
            assert data.endswith(b"\r\n"), data
            return data[:-2].decode()
        if kind == "*":
            return [self.reply() for _ in range(int(text))]
        if kind == "%":
            return dict((self.reply(), self.reply()) for _ in range(int(text)))
        return {"+": Status, "-": Failure, ":": int, "#": "t".__eq__}[kind](text)

    def ask(self, *words):
        self.send(encode(*words))
        return self.reply()
