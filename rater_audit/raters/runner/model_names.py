"""Tells whether a server answered as the model that was named."""

import re

# What services put around a model's name: a publisher, a revision, a tag or a file's ending.
_BEDROCK_ID = re.compile(r".*\banthropic\.(.*?)(?:-v\d+(?::\d+)?)?")
_SUFFIX = re.compile(r"(?:[-:@](?:latest|cloud|main)|\.gguf|(?<=-\d)-0)+$")
_DATE = re.compile(r"[-@_](\d{4}-\d\d-\d\d|\d{8}|\d\d-\d{4}|\d\d-\d\d|\d{4}|0\d\d)(?:-v\d+)?$")


def same_model(named: str, answered: str) -> bool:
    """Whether `answered` is the model that was named, a dated version of it, or what its "latest" stands for."""
    (name, date), (other, other_date) = _name_and_date(named), _name_and_date(answered)
    if name == other:
        return not (date and other_date) or date == other_date
    without_version = "-".join(word for word in other.split("-") if not re.fullmatch(r"[\d.]+|preview", word))
    return named.endswith("-latest") and name == without_version


def _name_and_date(model: str) -> tuple[str, str]:
    name = re.split(r"[/\\]", model.casefold().rstrip("/"))[-1]
    name = bedrock[1] if (bedrock := _BEDROCK_ID.fullmatch(name)) else _SUFFIX.sub("", name)
    date = _DATE.search(name)
    return (name[: date.start()], date[1].replace("-", "")) if date else (name, "")
