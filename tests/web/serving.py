"""The real command on a free port, and a real Chromium to look at it."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.commands import CHECKOUT, environment

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
LONGEST_CRAWL = 180_000  # ms
NO_BACKGROUND_TRAFFIC = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@contextmanager
def serving(folder, *words, env=None, port=0):
    """The process of `ontoforum serve`, with the `url` that it prints."""
    command = [sys.executable, "-m", "ontoforum", "serve", "--port", str(port), "--dir", str(folder), *words]
    with subprocess.Popen(
        command, cwd=CHECKOUT, env=environment(**env or {}), stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            server.url = re.search(r"http://[^/]+", server.stdout.readline())[0]
            yield server
        finally:
            server.terminate()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=NO_BACKGROUND_TRAFFIC)
        try:
            yield browser
        finally:
            browser.close()


def press(page, label):
    page.get_by_role("button", name=label).first.click()


def follow(page, label):
    page.get_by_role("link", name=label, exact=True).first.click()


def await_outcome(page, outcome):
    badge = page.locator("#progress:not([data-running]) .state .badge")
    badge.wait_for(timeout=LONGEST_CRAWL)
    expect(badge).to_have_text(outcome)


def start_crawl(page, server, url, **fields):
    """Fill in the form by its labels, whose spaces are written as underscores, and send it."""
    page.goto(f"{server.url}/crawls/")
    page.get_by_text("More options").click()
    page.get_by_label("Address of any page").fill(url)
    for label, value in fields.items():
        page.get_by_label(label.replace("_", " "), exact=True).fill(value)
    press(page, "Start the crawl")
