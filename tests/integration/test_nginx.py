"""Behind real nginx, set up as the manual says."""

import re

import pytest

from frontends import frontends
from harness import Http, free_port
from harness.docs import blocks
from harness.nginx import Nginx

NEXT = "micro-seq/sequence/next"


@pytest.mark.parametrize("root", ["/numbers/", "/"])
def test_a_browser_can_post(serve, sqlite, authority, tmp_path, root):
    port = free_port()
    (_, settings), = blocks("docs/clients.md", "yaml")
    site = re.search(r'hosts: \["(.*)"\]', settings)[1].replace("8443", str(port))
    server = serve(sqlite, frontends=frontends("http", hosts=[site]))
    with Nginx(server, port, authority.issue(), tmp_path, {"/numbers/": root}) as nginx, \
            Http(nginx.address, ca=authority.certificate) as client:
        client.headers["Host"] = site
        assert "<title>" in client.get(root).text
        own = {"Origin": f"https://{site}"}
        assert client.fetch("POST", root + NEXT, "prefix=A", own).data == "A0001"
        other = {"Origin": f"https://seq.example.com:{port + 1}"}
        assert client.fetch("POST", root + NEXT, "prefix=A", other).error == "forbidden"
    assert sqlite.counter("A") == 1
