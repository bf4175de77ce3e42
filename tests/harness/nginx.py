"""Real nginx in front of a server, with the settings that the manual gives."""

import socket
import subprocess

from .docs import blocks
from .process import PATIENCE, find_program, wait_until

TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


class Nginx:
    """Listens on a loopback `port`, with TLS from Authority.issue(), and works in `folder`.

    `changes` maps pieces of the manual's settings to what should stand in their place.
    """

    def __init__(self, server, port, tls, folder, changes=None):
        (_, site), = blocks("docs/clients.md", "nginx")
        for old, new in {"listen 8443": f"listen 127.0.0.1:{port}",
                         "http://127.0.0.1:8080": server.url(),
                         "/etc/ssl/seq.crt": tls["certificate"], "/etc/ssl/seq.key": tls["key"],
                         **(changes or {})}.items():
            assert old in site, old
            site = site.replace(old, new)
        paths = "".join(f"{name}_temp_path nginx-{name};\n" for name in TEMPORARY)
        config = folder / "nginx.conf"
        config.write_text("daemon off; master_process off; pid nginx.pid; events {}\n"
                          f"http {{ access_log off;\n{paths}{site}}}\n")
        self.address = ("127.0.0.1", port)
        self.process = subprocess.Popen(
            [find_program("nginx"), "-p", folder, "-c", config, "-e", "stderr"])
        wait_until(self._listening, "nginx to listen")

    def _listening(self):
        assert self.process.poll() is None, "nginx has ended"
        with socket.socket() as probe:
            return probe.connect_ex(self.address) == 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(PATIENCE)
