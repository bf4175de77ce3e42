"""The console's main flows, over TLS, and behind nginx. Firefox can run these."""

import contextlib

import pytest
from console_browser import SECRETS, TOKENS, this_year
from frontends import frontends
from selenium.webdriver.common.keys import Keys

from harness import free_port
from harness.nginx import Nginx

pytest_plugins = ["console_browser"]
WHOLE_BROWSER = True

YEAR = this_year()


@contextlib.contextmanager
def behind_nginx(serve, sqlite, authority, folder, root, listed=True):
    port = free_port()
    site = f"localhost:{port}"
    hosts = {"hosts": [site]} if listed else {}
    server = serve(sqlite, frontends=frontends("http", **hosts), tokens=TOKENS)
    with Nginx(server, port, authority.issue(), folder, {"/numbers/": root}):
        yield f"https://{site}{root}"


@pytest.fixture(params=["tls", "/numbers/"])
def url(request, serve, sqlite, authority, tmp_path):
    if request.param == "tls":
        server = serve(sqlite, frontends=frontends("http", tls=authority.issue()), tokens=TOKENS)
        yield server.url("/").replace("http:", "https:")
    else:
        with behind_nginx(serve, sqlite, authority, tmp_path, request.param) as address:
            yield address


def test_from_a_new_series_to_its_audit(url, page):
    first, second = (f"INV-{YEAR}-00{number}" for number in (1, 2))
    page.open(url)
    page.sign_in(SECRETS["admin"])
    page.go("Series")
    page.click("New series")
    page.enter("Name", "invoice")
    page.enter("Pattern", "INV-{yyyy}-{n:3}")
    page.expect("dialog output", [first])
    page.click("Create")
    page.expect("td.lead", ["invoice"])

    page.go("Draw")
    page.click("Draw")
    page.click("Yes, draw")
    assert page.drawn() == [first]
    page.double_click("Draw")
    assert page.drawn() == [second]
    page.driver.refresh()
    page.expect(".recent .codes", [second, first])
    page.click("Copy")
    page.expect("#toast", ["Copied"])
    page.click("Void")
    page.enter("Reason", "misprint" + Keys.ENTER)
    page.expect(".recent s", [second])

    page.go("Sequences")
    page.pick("Advance")
    page.enter("Raise the counter to", "10" + Keys.ENTER)
    page.expect("td.counter", ["10"])
    page.pick("Ledger")
    page.click("Confirm")
    page.enter("Reference", "doc-1" + Keys.ENTER)
    page.expect("td.kind", ["Confirmed", "Skipped", "Voided", "Drawn", "Drawn"])
    page.click("Export CSV")
    assert len(page.downloaded(f"ledger-INV-{YEAR}.csv").splitlines()) == 6

    page.go("Audit")
    page.expect(".legend strong", ["1", "0", "1", "8", "0", "0", "0"])
    page.go("Health")
    page.expect(".backend .badge", ["Up"])


def test_an_address_that_is_not_in_hosts_is_named(page, serve, sqlite, authority, tmp_path):
    with behind_nginx(serve, sqlite, authority, tmp_path, "/", listed=False) as url:
        page.open(url)
        page.sign_in(SECRETS["admin"])
        page.go("Sequences")
        page.click("New sequence")
        page.enter("Prefix", "ORD" + Keys.ENTER)
        page.sees(f"does not know the address {url.rstrip('/')}", "dialog")
