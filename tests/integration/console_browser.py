"""Headless Chromium on the console, driven by the words that a user sees."""

import os

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from harness import wait_until
from harness.process import find_program

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
         "--disable-dev-shm-usage"]

# The first visible match, inside the dialog while one is open.
FIND = """
    const [selector, words] = arguments;
    return [...(document.querySelector('dialog') ?? document).querySelectorAll(selector)].find(
        (node) => node.checkVisibility() && node.firstChild && node.innerText.trim() === words);
"""
TEXTS = "return [...document.querySelectorAll(arguments[0])].map((node) => node.innerText.trim())"


class Browser:
    def __init__(self, downloads):
        self.downloads = downloads
        options = webdriver.ChromeOptions()
        options.binary_location = find_program("chromium")
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service(find_program("chromedriver")),
                                       options=options)
        self.script = self.driver.execute_script

    def open(self, url, width=1280, height=800, language="en-US"):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setUserAgentOverride", {
            "userAgent": "Chromium", "acceptLanguage": language})
        self.driver.get(url)
        wait_until(lambda: self.texts("h1"), "the console to start")

    def leave(self):
        """Returns the browser's complaints: script errors, policy violations, missing files."""
        self.script("if (location.host) { localStorage.clear(); sessionStorage.clear(); }")
        self.driver.get("about:blank")
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["level"] in ("SEVERE", "WARNING")
                # Chromium also logs each refusal by the API, which the tests ask for.
                and not (entry["source"] == "network" and "/micro-seq/" in entry["message"])]

    def find(self, selector, words):
        return wait_until(lambda: self.script(FIND, selector, words), f"{selector} {words!r}")

    def click(self, words, selector="main :is(a, button), dialog button, label"):
        self.idle()
        try:
            self.find(selector, words).click()
        except StaleElementReferenceException:
            self.find(selector, words).click()

    def go(self, tab):
        self.click(tab, "nav a")
        self.find("h1", tab)

    def input(self, label):
        return self.find(".field > span", label).find_element(By.XPATH, "following-sibling::*")

    def value(self, label):
        return self.input(label).get_property("value")

    def enter(self, label, value):
        """Replaces the text in one go, as a paste does; typing it key by key is slow."""
        self.script("arguments[0].focus(); arguments[0].select()", self.input(label))
        text = value.removesuffix(Keys.ENTER)
        self.driver.execute_cdp_cmd("Input.insertText", {"text": text})
        if text != value:
            self.press(Keys.ENTER)

    def press(self, *keys):
        webdriver.ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def focused(self):
        return self.driver.switch_to.active_element.accessible_name

    def texts(self, selector):
        return self.script(TEXTS, selector)

    def idle(self):
        wait_until(lambda: not self.texts("[aria-busy]"), "the console's requests to end")

    def expect(self, selector, wanted):
        """Waits until the elements that match hold exactly these texts."""
        try:
            wait_until(lambda: self.texts(selector) == wanted, selector)
        finally:
            assert self.texts(selector) == wanted, self.texts("body")

    def sees(self, words, selector="body"):
        wait_until(lambda: any(words in text for text in self.texts(selector)),
                   f"{words!r} in {selector}")

    def drawn(self):
        self.sees("Drew", "h2")
        return self.script("return document.querySelector('.drawn').value").split("\n")

    def sign_in(self, secret):
        self.enter("Access token", secret + Keys.ENTER)
