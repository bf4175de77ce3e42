"""A headless browser on the console, driven by the words that a user sees.

The console's suites load this as a pytest plugin, for its fixtures, and also import from it:
PYTEST_DONT_REWRITE. SEQ_TEST_BROWSER=firefox picks Firefox, with geckodriver from the PATH.
"""

import contextlib
import datetime
import os

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service as ChromiumService
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.firefox.service import Service as FirefoxService

from harness import wait_until
from harness.process import find_program

RULES = [{"match": "INV*", "ledger": True}]
SERIES = [{"name": "invoice", "pattern": "INV-{branch}-{yyyy}-{n:5}",
           "vars": {"branch": ["BER", "MUC"]}}]
SECRETS = {role: f"the-secret-of-{role}" for role in ("admin", "read", "generate")}
TOKENS = [{"name": f"{role}-user", "secret": secret, "role": role}
          for role, secret in SECRETS.items()]

# Not the script in /usr/bin, whose child would live on when chromedriver ends the script.
SHELL = "/usr/lib/chromium/chromium-headless-shell"
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
         "--disable-dev-shm-usage"]

# The first visible match, inside the dialog while one is open.
FIND = """
    const [selector, words] = arguments;
    return [...(document.querySelector('dialog') ?? document).querySelectorAll(selector)].find(
        (node) => node.checkVisibility() && node.firstChild && node.innerText.trim() === words);
"""
# The opener of the first row's menu that holds such an item.
MENU_WITH = """
    return !document.querySelector('dialog') && [...document.querySelectorAll('.menu')].find(
        (menu) => [...menu.querySelectorAll('a, button')].some(
            (item) => item.textContent === arguments[0]))?.firstChild;
"""
TEXTS = "return [...document.querySelectorAll(arguments[0])].map((node) => node.innerText.trim())"
CENTRE = """
    const {x, y, width, height} = arguments[0].getBoundingClientRect();
    return {x: x + width / 2, y: y + height / 2};
"""
# Typing key by key is slow, and how a date is typed depends on the locale.
PASTE = """
    const [input, text] = arguments;
    input.focus();
    if (input.type === 'date') {
        input.value = text;
        input.dispatchEvent(new Event('input', {bubbles: true}));
    } else {
        input.select();
        document.execCommand(text ? 'insertText' : 'delete', false, text);
    }
"""
CHOOSE = """
    const [select, words] = arguments;
    const option = [...select.options].find((each) => each.text === words);
    if (option) {
        option.selected = true;
        select.dispatchEvent(new Event('input', {bubbles: true}));
        select.dispatchEvent(new Event('change', {bubbles: true}));
    }
    return Boolean(option);
"""


def start_chromium(downloads, whole):
    """The headless shell is Chromium without its windows and toolbars, and does far less work."""
    options = webdriver.ChromeOptions()
    options.binary_location = (SHELL if os.path.exists(SHELL) and not whole
                               else find_program("chromium"))
    options.accept_insecure_certs = True
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = webdriver.Chrome(service=ChromiumService(find_program("chromedriver")),
                              options=options)
    driver.execute_cdp_cmd("Browser.setDownloadBehavior",
                           {"behavior": "allow", "downloadPath": str(downloads)})
    return driver


def start_firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = find_program("firefox-esr")
    options.accept_insecure_certs = True
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    service = FirefoxService(find_program("geckodriver"), log_path=os.devnull)
    return webdriver.Firefox(service=service, options=options)


class Browser:
    def __init__(self, downloads, whole):
        self.downloads = downloads
        self.is_chromium = os.environ.get("SEQ_TEST_BROWSER") != "firefox"
        self.driver = (start_chromium(downloads, whole) if self.is_chromium
                       else start_firefox(downloads))
        self.script = self.driver.execute_script

    def open(self, url, width=1280, height=800, language="en-US", zone="UTC"):
        """Only Chromium can be given a size, language and zone."""
        if self.is_chromium:
            emulate = self.driver.execute_cdp_cmd
            emulate("Emulation.setDeviceMetricsOverride",
                    {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
            emulate("Emulation.setUserAgentOverride",
                    {"userAgent": "Chromium", "acceptLanguage": language})
            emulate("Emulation.setTimezoneOverride", {"timezoneId": zone})
        self.driver.get("about:blank")
        self.driver.get(url)
        wait_until(lambda: self.texts("h1"), "the console to start")

    def leave(self):
        """Returns Chromium's complaints: script errors, policy violations, missing files."""
        self.script("if (location.host) { localStorage.clear(); sessionStorage.clear(); }")
        self.driver.get("about:blank")
        for file in self.downloads.iterdir():
            file.unlink()
        log = self.driver.get_log("browser") if self.is_chromium else []
        return [entry["message"] for entry in log
                if entry["level"] in ("SEVERE", "WARNING")
                # Chromium also logs each refusal by the API, which the tests ask for.
                and not (entry["source"] == "network"
                         and any(path in entry["message"] for path in ("/micro-seq/", "/healthz")))]

    def find(self, selector, words):
        return wait_until(lambda: self.script(FIND, selector, words), f"{selector} {words!r}")

    def click(self, words, selector=":is(main, aside, dialog) :is(a, button, label, summary)"):
        self.idle()
        try:
            self.find(selector, words).click()
        except StaleElementReferenceException:
            self.find(selector, words).click()

    def pick(self, words):
        """Clicks an item in the menu of the first row that has it."""
        self.idle()
        wait_until(lambda: self.script(MENU_WITH, words), f"a menu with {words!r}").click()
        self.find(".menu :is(a, button)", words).click()

    def actions(self):
        """What the rows offer, in sight or in their menus."""
        self.idle()
        return self.script("return [...document.querySelectorAll('td.actions :is(a, button)')]"
                           ".map((node) => node.textContent)")

    def double_click(self, words):
        """In Chromium the second click comes once the console has dealt with the first."""
        self.idle()
        button = self.find("main button", words)
        if not self.is_chromium:
            webdriver.ActionChains(self.driver, duration=0).double_click(button).perform()
            return
        for count in (1, 2):
            place = self.script(CENTRE, button)
            for step in ("mousePressed", "mouseReleased"):
                self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {
                    **place, "type": step, "button": "left", "clickCount": count})
            self.idle()

    @contextlib.contextmanager
    def second_tab(self, url):
        first = self.driver.current_window_handle
        self.driver.switch_to.new_window("tab")
        try:
            self.open(url)
            yield
        finally:
            self.driver.close()
            self.driver.switch_to.window(first)

    def go(self, tab):
        self.click(tab, "nav a")
        self.find("h1", tab)

    def input(self, label):
        return self.find(".field > span", label).find_element(By.XPATH, "following-sibling::*")

    def value(self, label):
        return self.input(label).get_property("value")

    def enter(self, label, value):
        """Replaces the text in one go, as a paste does."""
        text = value.removesuffix(Keys.ENTER)
        self.script(PASTE, self.input(label), text)
        if text != value:
            self.press(Keys.ENTER)

    def options(self, label):
        return self.script("return [...arguments[0].options].map((o) => o.text)", self.input(label))

    def choose(self, label, words):
        select = self.input(label) if isinstance(label, str) else label
        wait_until(lambda: self.script(CHOOSE, select, words), f"the choice {words!r}")

    def press(self, *keys):
        webdriver.ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def focused(self):
        return self.driver.switch_to.active_element.accessible_name

    def texts(self, selector):
        return self.script(TEXTS, selector)

    def idle(self):
        """A screen that asks a question stays busy behind it."""
        busy = ":is(dialog *, body:not(:has(dialog)) *):is([aria-busy], [aria-disabled])"
        wait_until(lambda: not self.texts(busy), "the console's requests to end")

    def _wait_for_texts(self, selector, accepts, wanted):
        try:
            wait_until(lambda: accepts(self.texts(selector)))
        except AssertionError:
            pytest.fail(f"wanted {wanted!r} in {selector}, which holds {self.texts(selector)}; "
                        f"the page says {self.texts('body')}")

    def expect(self, selector, wanted):
        """Waits until the elements that match hold exactly these texts."""
        self._wait_for_texts(selector, lambda texts: texts == wanted, wanted)

    def sees(self, words, selector="body"):
        self._wait_for_texts(selector, lambda texts: any(words in text for text in texts), words)

    def drawn(self):
        self.idle()
        self.sees("Drew", "h2")
        return self.script("return document.querySelector('.drawn').value").split("\n")

    def downloaded(self, name):
        file = self.downloads / name
        wait_until(lambda: file.exists() and file.stat().st_size, f"the download of {name}")
        return file.read_text("utf-8-sig")

    def sign_in(self, secret):
        self.enter("Access token", secret + Keys.ENTER)

    def sign_out(self):
        self.click("Sign out", "header button")


@pytest.fixture(scope="module")
def browser(request, tmp_path_factory):
    """A suite that sets WHOLE_BROWSER gets the program that users run."""
    browser = Browser(tmp_path_factory.mktemp("downloads"),
                      getattr(request.module, "WHOLE_BROWSER", False))
    yield browser
    browser.driver.quit()


@pytest.fixture
def page(browser, serve):
    """Every test also demands that no script failed and that the policy blocked nothing."""
    yield browser
    assert browser.leave() == []


@pytest.fixture
def office(serve, sqlite):
    """A server with a series of invoices, and a ledger for every prefix that starts with INV."""
    return serve(sqlite, rules=RULES, series=SERIES)


def this_year():
    return datetime.datetime.now(datetime.timezone.utc).year


def create(server, prefix, **fields):
    return server.call("create", prefix=prefix, **fields).data


def stored(server, prefix):
    return server.call("info", prefix=prefix).data
