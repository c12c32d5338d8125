"""Headless Chromium, and servers with a web page."""

import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from tests.harness.server import Server

PASSWORD = "correct horse"


@contextmanager
def chromium():
    program = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not program:
        pytest.skip("needs Chromium on PATH")
    # The browser must not look up its maker's hosts.
    rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[rules, "--no-proxy-server"])


@contextmanager
def web_server(*arguments, **options):
    with Server(*arguments, "--web", "0", **options) as server:
        server.web = re.search(r"web page is at (\S+)", server.log())[1]
        yield server


def submit(page, button, **fields):
    for name, value in fields.items():
        page.locator(f"[name={name}]:visible").fill(value)
    with page.expect_navigation():
        page.get_by_role("button", name=button, exact=True).click()


def follow(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name).first.click()


def sign_up(page, web, name):
    page.goto(f"{web}sign-up")
    submit(page, "Create it", name=name, password=PASSWORD, again=PASSWORD)
