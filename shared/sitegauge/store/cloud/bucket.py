"""Keeps blobs in S3."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from pathlib import PurePosixPath
from typing import Any

from botocore.config import Config

from sitegauge.model.stored.compression import compress
from sitegauge.store.cloud.session import as_store_errors, aws_session, client_config

_MEDIA_TYPES = {".gz": "application/gzip", ".json": "application/json", ".png": "image/png", ".webp": "image/webp"}


class BucketBlobs:
    def __init__(self, name: str) -> None:
        self._name = name
        self._label = f"The bucket {name}"
        with client_config(self._label) as config:
            self._client = aws_session().client("s3", config=config)

    def put(self, blobs: Mapping[str, bytes]) -> None:
        """Writes even the blobs that are there already, to renew the age by which the bucket expires them."""
        with as_store_errors(self._label), ThreadPoolExecutor(16) as pool:
            list(pool.map(self._put, blobs, blobs.values()))

    def put_compressed(self, contents: Mapping[str, bytes]) -> None:
        self.put({name: compress(name, content) for name, content in contents.items()})

    def get(self, name: str) -> bytes | None:
        with as_store_errors(self._label):
            try:
                return self._client.get_object(Bucket=self._name, Key=name)["Body"].read()
            except self._client.exceptions.NoSuchKey:
                return None

    def get_if_changed(self, name: str, known_tag: str) -> tuple[str, bytes | None]:
        """Returns the object's ETag, with its content unless that is the known one. A missing one's tag is empty."""
        condition: dict[str, Any] = {"IfNoneMatch": known_tag} if known_tag else {}
        with as_store_errors(self._label):
            try:
                answer = self._client.get_object(Bucket=self._name, Key=name, **condition)
            except self._client.exceptions.NoSuchKey:
                return "", None
            except self._client.exceptions.ClientError as error:
                if error.response["ResponseMetadata"]["HTTPStatusCode"] != HTTPStatus.NOT_MODIFIED:
                    raise
                return known_tag, None
            return answer["ETag"], answer["Body"].read()

    def names(self, prefix: str, after: str = "") -> Iterator[str]:
        paginator = self._client.get_paginator("list_objects_v2")
        with as_store_errors(self._label):
            for page in paginator.paginate(Bucket=self._name, Prefix=prefix, StartAfter=after or prefix):
                yield from (found["Key"] for found in page.get("Contents", ()))

    def delete(self, name: str) -> None:
        with as_store_errors(self._label):
            self._client.delete_object(Bucket=self._name, Key=name)

    def link(self, name: str, media_type: str, seconds: int) -> str:
        """Returns a URL from which anyone can read the blob for that many seconds."""
        # By default boto3 signs links in a way that newer buckets refuse.
        signing = Config(signature_version="s3v4", s3={"addressing_style": "virtual"})
        with client_config(self._label) as config:
            return (
                aws_session()
                .client("s3", config=config.merge(signing))
                .generate_presigned_url(
                    "get_object", {"Bucket": self._name, "Key": name, "ResponseContentType": media_type}, seconds
                )
            )

    def _put(self, name: str, content: bytes) -> None:
        media_type = _MEDIA_TYPES.get(PurePosixPath(name).suffix, "application/octet-stream")
        self._client.put_object(Bucket=self._name, Key=name, Body=content, ContentType=media_type)
