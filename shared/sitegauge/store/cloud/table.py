"""Reads and writes the DynamoDB table as plain JSON data."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain, repeat
from typing import Any

from boto3.dynamodb.types import TypeDeserializer, TypeSerializer

from sitegauge.model.backoff import attempts
from sitegauge.model.failure import StoreError
from sitegauge.store.cloud.session import as_store_errors, aws_session, client_config

DynamoItem = dict[str, Any]

EXPIRES = "expires_at"

_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 6.4)
_BATCH = 25
_SCAN_PAGE = 1000
_MAX_KEY_BYTES = 1024


class DynamoTable:
    def __init__(self, name: str) -> None:
        self._name = name
        self._label = f"The table {name}"
        with client_config(self._label) as config:
            self._client = aws_session().client("dynamodb", config=config)

    def get(self, domain: str, date: str) -> DynamoItem | None:
        with as_store_errors(self._label):
            answer = self._client.get_item(TableName=self._name, Key=_key(domain, date), ConsistentRead=True)
        return _decode(answer["Item"]) if "Item" in answer else None

    def put(self, items: Sequence[DynamoItem]) -> None:
        """Writes whole items, 25 at a time, and sends again those that DynamoDB was too busy for."""
        for start in range(0, len(items), _BATCH):
            left: Any = {
                self._name: [{"PutRequest": {"Item": _encode(item)}} for item in items[start : start + _BATCH]]
            }
            for _ in attempts(_PAUSES):
                with as_store_errors(self._label):
                    left = self._client.batch_write_item(RequestItems=left).get("UnprocessedItems")
                if not left:
                    break
            else:
                raise StoreError(f"{self._label} is too busy to be written")

    def delete(self, domain: str, date: str) -> None:
        with as_store_errors(self._label):
            self._client.delete_item(TableName=self._name, Key=_key(domain, date))

    def update(
        self, domain: str, date: str, attributes: DynamoItem, expected: Mapping[str, DynamoItem | None] | None = None
    ) -> bool:
        """Sets these attributes and no others, in one call, since each call is billed on the whole item.

        `expected` gives fields that an attribute must have, and None for a field or an attribute that must be absent.
        The answer is False, and nothing is set, if the item is not as expected.
        """
        aliases = {name: f"a{number}" for number, name in enumerate(attributes)}
        names = {f"#{alias}": name for name, alias in aliases.items()}
        values = {f":{aliases[name]}": value for name, value in attributes.items()}
        conditions = []
        for name, fields in (expected or {}).items():
            if fields is None:
                conditions.append(f"attribute_not_exists(#{aliases[name]})")
            for field, value in (fields or {}).items():
                names[f"#{field}"], path = field, f"#{aliases[name]}.#{field}"
                if value is None:
                    conditions.append(f"attribute_not_exists({path})")
                else:
                    conditions.append(f"{path} = :{aliases[name]}_{field}")
                    values[f":{aliases[name]}_{field}"] = value
        request: dict[str, Any] = {"ConditionExpression": " AND ".join(conditions)} if conditions else {}
        with as_store_errors(self._label):
            try:
                self._client.update_item(
                    TableName=self._name,
                    Key=_key(domain, date),
                    UpdateExpression="SET " + ", ".join(f"#{alias} = :{alias}" for alias in aliases.values()),
                    ExpressionAttributeNames=names,
                    ExpressionAttributeValues=_encode(values),
                    **request,
                )
            except self._client.exceptions.ConditionalCheckFailedException:
                return False
        return True

    def between(
        self, domain: str, first: str, last: str, *, backwards: bool = False, likely: int = 0
    ) -> Iterator[DynamoItem]:
        """Yields the live items in a range of sort keys. `first` is cut if it is too long to be a key."""
        first = first.encode()[:_MAX_KEY_BYTES].decode(errors="ignore")
        if first > last:  # DynamoDB refuses a range whose ends are the wrong way round
            return iter(())
        return self._query(
            repeat(likely) if likely else _growing_pages(),
            KeyConditionExpression="#domain = :domain AND #date BETWEEN :first AND :last",
            ExpressionAttributeNames={"#domain": "domain", "#date": "date"},
            ExpressionAttributeValues=_encode({":domain": domain, ":first": first, ":last": last}),
            ScanIndexForward=not backwards,
            ConsistentRead=True,
        )

    def on_date(self, date: str) -> Iterator[DynamoItem]:
        return self._query(
            _growing_pages(),
            IndexName="by-date",
            KeyConditionExpression="#date = :date",
            ExpressionAttributeNames={"#date": "date"},
            ExpressionAttributeValues=_encode({":date": date}),
        )

    def scan_page(self, after: Sequence[str] | None) -> tuple[list[DynamoItem], list[str] | None]:
        """Returns a page of all items, expired ones too, and the key to continue after. Only upkeep may scan."""
        start: dict[str, Any] = {"ExclusiveStartKey": _key(*after)} if after else {}
        with as_store_errors(self._label):
            page = self._client.scan(TableName=self._name, Limit=_SCAN_PAGE, ConsistentRead=True, **start)
        last = page.get("LastEvaluatedKey")
        return list(map(_decode, page["Items"])), [last["domain"]["S"], last["date"]["S"]] if last else None

    def change_expiry(self, item: DynamoItem, expiry: int | None) -> bool:
        """Sets an item's expiry. Returns False if the item was deleted, or got another expiry, since it was read."""
        is_as_read = "#expires = :read" if EXPIRES in item else "attribute_not_exists(#expires)"
        values = ({":read": item[EXPIRES]} if EXPIRES in item else {}) | ({":new": expiry} if expiry else {})
        with as_store_errors(self._label):
            try:
                self._client.update_item(
                    TableName=self._name,
                    Key=_key(item["domain"], item["date"]),
                    UpdateExpression="SET #expires = :new" if expiry else "REMOVE #expires",
                    ConditionExpression=f"attribute_exists(#domain) AND {is_as_read}",
                    ExpressionAttributeNames={"#domain": "domain", "#expires": EXPIRES},
                    ExpressionAttributeValues=_encode(values),
                )
            except self._client.exceptions.ConditionalCheckFailedException:
                return False
        return True

    def _query(self, limits: Iterable[int], **request: Any) -> Iterator[DynamoItem]:
        """Yields live items, and reads them in pages of these sizes. Every item of a page is billed."""
        for limit in limits:
            with as_store_errors(self._label):
                page = self._client.query(TableName=self._name, Limit=limit, **request)
            yield from filter(is_live, map(_decode, page["Items"]))
            if "LastEvaluatedKey" not in page:
                return
            request["ExclusiveStartKey"] = page["LastEvaluatedKey"]


def _growing_pages() -> Iterator[int]:
    """Starts small, since many callers want only the first few items."""
    return chain((8, 16, 64, 512, 4096), repeat(10_000))


def expiring(time: int | None) -> DynamoItem:
    """Returns the attribute that makes an item expire at that Unix time, or no attribute for None."""
    return {} if time is None else {EXPIRES: time}


def is_live(item: DynamoItem) -> bool:
    """Tells whether an item has yet to expire. DynamoDB deletes days late, and ignores an expiry that is no number."""
    return not isinstance(expiry := item.get(EXPIRES), int | float) or expiry > time.time()


def _key(domain: str, date: str) -> DynamoItem:
    return {"domain": {"S": domain}, "date": {"S": date}}


def _encode(values: DynamoItem) -> DynamoItem:
    exact = json.loads(json.dumps(values), parse_float=Decimal)  # DynamoDB has no floats
    return {name: TypeSerializer().serialize(value) for name, value in exact.items()}


def _decode(item: DynamoItem) -> DynamoItem:
    exact = {name: TypeDeserializer().deserialize(value) for name, value in item.items()}
    plain: DynamoItem = json.loads(json.dumps(exact, default=_as_json))
    return plain


def _as_json(value: object) -> float | None:
    """Converts DynamoDB's numbers. Sets and binary values can only be other programs' attributes, and become None."""
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    return None
