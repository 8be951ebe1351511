"""Loads each URL on standard input in one warm browser: as a full scan, or as a bare playwright load and screenshot."""

import sys
from functools import partial

from playwright.sync_api import sync_playwright

import sitegauge
from sitegauge.capture.browser.chromium import SCREENS
from sitegauge.capture.browser.executable import browser_candidates


def full_scan(url):
    assert sitegauge.scan(url).ok


def bare_load(browser, url):
    with browser.new_context(**SCREENS["desktop"]) as context:
        page = context.new_page()
        assert page.goto(url).ok
        page.screenshot()


def load_each(load):
    for line in sys.stdin:
        load(line.strip())
        print("loaded", flush=True)


if sys.argv[1] == "scan":
    load_each(full_scan)
else:
    with sync_playwright() as playwright:
        # The same program as the scan's, and like it without the emulated GPU, which would flatter the scan.
        chromium = playwright.chromium.launch(executable_path=browser_candidates(None)[0], args=["--disable-gpu"])
        load_each(partial(bare_load, chromium))
