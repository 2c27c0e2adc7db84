"""Accounts at Azure, AWS and Google Cloud: where each serves its models, and how it signs in."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from audit_core.errors import InputError
from rater_audit.raters.settings import Settings


class Location(NamedTuple):
    """Where the user's cloud account serves a model."""

    url: str  # "" if only the user can name it
    region: str = ""
    project: str = ""


@dataclass(frozen=True)
class Cloud:
    """A cloud account, whose own credentials are used where no key is given."""

    locate: Callable[[Settings], Location]
    package: str  # the module that finds the credentials
    error_package: str  # the module whose exceptions mean that it found none, or that they were refused
    how_to_sign_in: str
    asks_for: tuple[str, ...] = ()  # which of the settings `region` and `project` it takes


def entra_tokens(scope: str) -> Callable[[], str]:
    """A source of fresh access tokens, from Azure's default credentials."""
    from azure.identity import DefaultAzureCredential, get_bearer_token_provider

    tokens = get_bearer_token_provider(DefaultAzureCredential(), scope)
    tokens()  # signs in once, before the workers start
    return tokens


def require_aws_credentials(region: str) -> None:
    """Raise botocore's error if there are none. The SDK would raise a bare RuntimeError for each request."""
    import boto3
    from botocore.exceptions import NoCredentialsError

    if boto3.Session(region_name=region).get_credentials() is None:
        raise NoCredentialsError


def google_credentials(key: str) -> Any:
    """The user's key, taken as an access token; or else application default credentials, signed in."""
    import google.auth
    from google.auth.transport.requests import Request
    from google.oauth2.credentials import Credentials

    if key:
        return Credentials(key)
    found, _ = google.auth.default(scopes=["https://www.googleapis.com/auth/cloud-platform"])
    found.refresh(Request())
    return found


def _account_setting(name: str, given: str, *variables: str, otherwise: Callable[[], str] = str) -> str:
    """A cloud account's region or project: as given, or else from the environment. There is no default."""
    value = (given or next(filter(None, map(os.environ.get, variables)), "") or otherwise()).strip()
    if not re.fullmatch(r"[a-z0-9-]+" if name == "region" else r"[\w.:-]+", value):
        fault = f"“{value}” is not a cloud {name}" if value else f"This rater needs your cloud {name}"
        raise InputError(f"{fault}. Give its id, or set {variables[0]}.", flag=f"--{name}")
    return value


def _locate_foundry(settings: Settings) -> Location:
    resource = os.environ.get("ANTHROPIC_FOUNDRY_RESOURCE")
    return Location(f"https://{resource}.services.ai.azure.com/anthropic" if resource else "")


def _aws_profile_region() -> str:
    with suppress(Exception):  # no boto3, or no such profile: the user is then asked for a region
        import boto3

        return boto3.Session().region_name or ""
    return ""


def _locate_bedrock(settings: Settings) -> Location:
    variables = "AWS_REGION", "AWS_DEFAULT_REGION"
    region = _account_setting("region", settings.region, *variables, otherwise=_aws_profile_region)
    return Location(f"https://bedrock-runtime.{region}.amazonaws.com", region)


def _locate_vertex(regions: list[str], projects: list[str], settings: Settings) -> Location:
    """`regions` and `projects` name environment variables that come before Google's own."""
    region = _account_setting("region", settings.region, *regions, "GOOGLE_CLOUD_LOCATION")
    project = _account_setting("project", settings.project, *projects, "GOOGLE_CLOUD_PROJECT")
    wide_hosts = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}
    host = wide_hosts.get(region, f"{region}-aiplatform")
    return Location(f"https://{host}.googleapis.com", region, project)


AZURE = Cloud(
    lambda settings: Location(""), "azure.identity", "azure.", "Run “az login”, or give an API key."
)
AZURE_FOR_CLAUDE = replace(AZURE, locate=_locate_foundry)
AWS = Cloud(
    _locate_bedrock,
    "boto3",
    "botocore.",
    "Run “aws sso login” or “aws configure”, or give an API key.",
    ("region",),
)
GOOGLE = Cloud(
    partial(_locate_vertex, [], []),
    "google.auth",
    "google.auth.",
    "Run “gcloud auth application-default login”.",
    ("region", "project"),
)
GOOGLE_FOR_CLAUDE = replace(
    GOOGLE, locate=partial(_locate_vertex, ["CLOUD_ML_REGION"], ["ANTHROPIC_VERTEX_PROJECT_ID"])
)
VERTEX_HOSTS = r"([a-z0-9-]+-)?aiplatform(\.[a-z]+\.rep)?\.googleapis\.com"
