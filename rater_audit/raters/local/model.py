"""`local:MODEL`: a Hugging Face chat model as a rater. Its saved replies can be used without torch."""

from contextlib import nullcontext
from pathlib import Path
from threading import Event

from rater_audit.raters.extras import require_models
from rater_audit.raters.protocols import Ask


class LocalModel:
    """A `LanguageModel` in this process."""

    def __init__(self, name: str) -> None:
        self.spec, self.name, self.address, self.remote_hosts = f"local:{name}", name, "", tuple[str, ...]()
        # The files' sizes and dates keep a changed model in the same folder from getting the old one's replies.
        files = [file for file in sorted(Path(name).glob("*.*")) if file.is_file()]
        self.identity = (
            f"{self.spec} {[(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]}"
        )

    def require_ready(self) -> None:
        require_models("local")

    def connect(self, cancel: Event) -> nullcontext[Ask]:
        self.require_ready()
        from rater_audit.raters.local.chat_model import ChatModel

        return nullcontext(ChatModel(self.name, cancel))

    def is_up(self) -> bool:
        return True
