"""One document for a committee, from several audits."""

from collections.abc import Sequence
from typing import Any

from audit_core.errors import InputError
from pages.widgets.audit_list import ListedAudit
from pages.widgets.page_state import PageState


def show_dossier(state: PageState, head: Any, audits: Sequence[ListedAudit]) -> None:
    raise InputError("A dossier cannot be made yet.")
