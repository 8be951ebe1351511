"""Gives all AWS clients the same region, time-outs, retries and errors."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from sitegauge.model.failure import StoreError

_ATTEMPTS = 8  # with pauses of up to 71 s in all, when throttled
_session_lock = threading.Lock()


def aws_session() -> boto3.Session:
    """Returns the session to make clients from. Like AWS's own commands, and unlike boto3, it heeds AWS_REGION."""
    return _session_in(os.environ.get("AWS_REGION") or None)


@cache
def _session_in(region: str | None) -> boto3.Session:
    return boto3.Session(region_name=region)


@contextmanager
def client_config(resource: str) -> Iterator[Config]:
    """Yields the configuration for a new client, under a lock, since threads may not share boto3's session."""
    # Without short time-outs, one lost packet would cost a minute.
    config = Config(retries={"mode": "standard"}, connect_timeout=5, read_timeout=15, max_pool_connections=32)
    if "AWS_MAX_ATTEMPTS" not in os.environ:
        config = config.merge(Config(retries={"mode": "standard", "total_max_attempts": _ATTEMPTS}))
    with _session_lock, as_store_errors(resource):
        yield config


@contextmanager
def as_store_errors(resource: str) -> Iterator[None]:
    """Turns boto3's errors into a `StoreError` that names the resource."""
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise StoreError(f"{resource} cannot be used: {error}") from error
