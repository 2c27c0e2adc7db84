"""Two audits of one kind, before and after."""

from typing import Any

from audit_core.errors import InputError
from pages.widgets.audit_list import ListedAudit
from pages.widgets.page_state import PageState


def show_comparison(state: PageState, head: Any, before: ListedAudit, after: ListedAudit) -> None:
    raise InputError("Audits cannot be compared yet.")
