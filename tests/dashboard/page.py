"""A page of the dashboard without a browser, worked by its controls' labels."""

import re
from html import unescape
from pathlib import Path

from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from pages.widgets.workspace import Workspace

ROOT = Path(__file__).parents[2]
FLAG = re.compile(r"(?<![\w-])--[a-z]")
_CONTROLS = (
    "selectbox",
    "multiselect",
    "text_input",
    "number_input",
    "checkbox",
    "toggle",
    "radio",
    "button_group",
    "slider",
    "select_slider",
    "text_area",
    "date_input",
)
_MESSAGES = ("error", "warning", "info", "success", "text", "caption", "markdown", "toast")


def as_read(label):
    """A label or message as the browser shows it."""
    return re.sub(r"\\(.)", r"\1", label).replace("\u2060", "")


def without_markup(html):
    return unescape(re.sub(r"<(style|script)>.*?</\1>|<[^>]*>", " ", html, flags=re.DOTALL))


class Page:
    def __init__(self, name, *files, owner=False):
        self.app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
        self.app.session_state.workspace, self.app.session_state.is_owner = Workspace("browser"), owner
        self.app._page_hash = calc_hash("model" if name == "paired" else name)  # as a page's own address does
        self.name = name
        self.settle()
        if name == "paired":
            self.set("Cases", "Already scored elsewhere")
        if files:
            self.upload(*files)

    @property
    def state(self):
        return self.app.session_state.workspace.states[self.name]

    def go(self, name):
        """Switch to another page, in the same tab."""
        self.name = name
        self.app.switch_page(f"pages/{name}.py")
        return self.settle()

    def settle(self):
        """Run the page until none of its work is left."""
        while True:
            self.app.run()
            assert not self.app.exception, self.app.exception[0]
            running = [job for job in list(self.state.jobs.values()) if not job.finished()]
            if not running and not self.app.get("progress"):
                return self
            for job in running:
                job.finished(wait=None)

    def upload(self, *files, label=""):
        box = next(box for box in self.app.file_uploader if label in box.label)
        for file in files:
            box.upload(file.name, file.read_bytes())
        return self.settle()

    def control(self, label):
        found = [box for kind in _CONTROLS for box in getattr(self.app, kind) if as_read(box.label) == label]
        assert found, f"No control is labelled “{label}”"
        return found[0]

    def set(self, label, value):
        return self.fill({label: value})

    def fill(self, values):
        """Set several controls that are on the page together, by their labels."""
        for label, value in values.items():
            self.control(label).set_value(value)
        return self.settle()

    def in_view(self):
        """The labels of the controls that no closed panel or popover hides."""

        def labels(block):
            if block.type == "popover" or (
                block.type in ("expander", "expandable") and not block.proto.expanded
            ):
                return []
            children = getattr(block, "children", None)
            if children is None:
                return [as_read(block.label)] if hasattr(block, "label") else []
            return [label for child in children.values() for label in labels(child)]

        return labels(self.app.main)

    def button(self, label):
        return next((button for button in self.app.button if as_read(button.label).startswith(label)), None)

    def click(self, label):
        self.button(label).click()
        return self.settle()

    def example(self, label, page):
        """Click an example's button, which leads to this page."""
        next(button for button in self.app.button if label in button.label).click()
        self.name = page
        return self.settle()

    def show(self, tab, section=None):
        self.state.choices |= {"tab": tab, f"section of {tab}": section}
        return self.settle()

    def run(self):
        """The audit that the Run button gives."""
        assert self.button("Run the audit"), [
            as_read(said.value) for said in (*self.app.error, *self.app.warning)
        ]
        job = self.click("Run the audit").state.jobs["run"]
        assert not job.error, job.error
        return getattr(job.result, "audit", job.result)

    def text(self):
        """All that the page says, with its controls' labels and help."""
        markup = " ".join(element.proto.body for element in self.app.get("html"))
        words = [without_markup(markup)]
        words += [as_read(element.value) for kind in _MESSAGES for element in getattr(self.app, kind)]
        for box in (box for kind in (*_CONTROLS, "button") for box in getattr(self.app, kind)):
            words += [as_read(box.label), as_read(box.help)]
        return " ".join(" ".join(words).split())
