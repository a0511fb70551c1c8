"""What a person does in DSH's page."""

import re

from playwright.sync_api import Locator, Page, expect

from session_messaging.testing import DshRig


class DshPage:
    """`page` is Playwright's own. `errors` gathers what our code logs or throws there."""

    def __init__(self, page: Page, rig: DshRig) -> None:
        self.page, self.rig = page, rig
        self.errors: list[str] = []
        self.sidebar = page.locator(".sm-panel:visible")
        self.teamwork = page.locator(".sm-page")
        self.entry = page.get_by_role("navigation").get_by_role("button", name=re.compile("^(Teamwork|协作)$"))
        self.bubbles = page.locator(".sm-relay")
        self.composer = page.locator("[contenteditable=true]")
        self.opener = page.get_by_role("button", name=re.compile("^(Session messages|会话消息)$"))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda line: "session-messaging:" in line.text and self.errors.append(line.text))

    def load(self, session: str | None = None) -> None:
        """Also after a restart, which changes the address."""
        self.page.goto(self.rig.dsh.url)
        expect(self.page.get_by_role("treeitem", selected=True)).to_be_visible()
        if session:
            self.open_session(session)

    def open_session(self, session: str) -> None:
        title = self.rig.events(session, "session/title")[-1]["data"]["title"]
        tree = self.page.get_by_role("tree")
        row = tree.get_by_role("treeitem").filter(has=self.page.get_by_text(title, exact=True)).last
        folded = tree.locator('[aria-expanded="false"]:is([role=treeitem], button:not([aria-haspopup]))')
        expect(row.or_(folded).first).to_be_visible()
        while not row.count() and folded.count():
            folded.first.click()
        row.click()
        expect(row).to_have_attribute("aria-selected", "true")

    def open_sidebar(self) -> Locator:
        self.opener.click()
        expect(self.sidebar).to_be_visible()
        return self.sidebar

    def open_teamwork(self, part: str = "") -> Locator:
        self.entry.click()
        if part:
            self.teamwork.get_by_role("button", name=part, exact=True).click()
        return self.teamwork

    def section(self, section: str) -> Locator:
        """By `Section.id`, in the sidebar or on the Teamwork page. Its rows are `.get_by_role("listitem")`."""
        return self.page.locator(f'[data-section="{section}"]:visible')

    def setting(self, key: str) -> Locator:
        """The control of a setting."""
        return self.page.locator(f'[data-setting="{key}"] :is(.sm-input, .sm-switch)')

    def item(self, section: str, text: str) -> Locator:
        return self.section(section).get_by_role("listitem").filter(has_text=text)

    def open_plugins(self, row: str | None = None) -> None:
        """Our bundle's page, or the page of the row with this title. The bundle must be installed in the profile."""
        self.page.get_by_role("navigation").get_by_role("button", name=re.compile("^(Plugins|插件)$")).click()
        self.page.get_by_role("button", name=re.compile("^(View Session messaging|查看 会话消息)$")).click()
        if row:
            self.configure(row)

    def configure(self, row: str) -> None:
        """From the bundle's page."""
        self.page.get_by_role("button", name=re.compile(f"^(Configure|配置) {re.escape(row)}$")).click()

    def switch(self, row: str) -> Locator:
        return self.page.get_by_role("switch", name=re.compile(f"^(Enable component|启用组件) {re.escape(row)}$"))

    def flip(self, row: str, *, on: bool) -> None:
        """A switch moves only once DSH has applied the change."""
        self.switch(row).click()
        expect(self.switch(row)).to_be_checked(checked=on)
