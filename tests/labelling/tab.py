"""The labelling page in Chromium, used at a person's pace."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=20_000)

PAUSE = 300  # ms; the page takes keys that follow each other much sooner for a slip


class Tab:
    def __init__(self, page):
        self.page = page

    def __getitem__(self, selector):
        return self.page.locator(selector)

    @property
    def url(self):
        """That of the page in view."""
        self.page.wait_for_selector("iframe.shown.loaded")
        return self.page.text_content("#url")

    @property
    def frame(self):
        return self.page.frame_locator("iframe.shown")

    def pause(self):
        self.page.wait_for_timeout(PAUSE)

    def key(self, key):
        self.pause()
        self.page.keyboard.press(key)

    def type(self, command, text):
        self.key(command)
        self.page.keyboard.type(text)

    def move_on(self, key):
        """Press a key that leads to another page, and give the URL that it was pressed on."""
        url = self.url
        self.key(key)
        expect(self["#url"]).not_to_have_text(url)
        return url

    def add_classes(self, *names):
        self.page.wait_for_selector("#totals b")
        self.type("n", "".join(f"{name}\n" for name in names) + "\n")
        expect(self[".name"].get_by_text(names[-1], exact=True)).to_be_attached()

    def search(self, query, url):
        self.page.wait_for_selector("#totals b")
        self.type("/", f"{query}\n")
        expect(self["#url"]).to_have_text(url)
        assert self.url == url

    def expect_classes(self, *keys_and_names):
        rows = self["#classes li:visible"]
        expect(rows.locator(".name")).to_have_text([each.partition(" ")[2] for each in keys_and_names])
        expect(rows.locator("kbd")).to_have_text([each.partition(" ")[0] for each in keys_and_names])

    def settle(self):
        """Wait until every action that the page has begun is done, to show that a slip began none."""
        self.pause()
        self.page.evaluate("async () => (await import('/static/server.js')).act('show')")
