"""A proxy in front of moto that counts what AWS would bill for each request."""

import json
import threading
from collections import Counter
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection
from math import ceil
from urllib.parse import urlsplit

from tests.sites.server import Reply, Site

_COPIES = 2  # every item has both keys of the index `by-date`, which therefore holds all of it too
_OWN_HEADERS = ("content-length", "content-type", "connection", "transfer-encoding")


def item_bytes(item):
    """An item's size by DynamoDB's rules, from its form on the wire."""
    return sum(len(name.encode()) + _value_bytes(value) for name, value in item.items())


def _value_bytes(value):
    [(kind, content)] = value.items()
    match kind:
        case "S":
            return len(content.encode())
        case "N":
            return 1 + ceil(len(content.lstrip("-").replace(".", "").strip("0")) / 2)
        case "M":
            return 3 + len(content) + item_bytes(content)
        case "L":
            return 3 + len(content) + sum(map(_value_bytes, content))
        case "BOOL" | "NULL":
            return 1
    raise ValueError(f"The store writes no value of the type {kind}")


@dataclass
class Meter:
    """`counts` holds the billed units, and `log` a line for each of them."""

    moto: str
    endpoint: str = ""
    counts: Counter = field(default_factory=Counter)
    log: list = field(default_factory=list)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def reset(self):
        self.counts, self.log = Counter(), []

    def forward(self, request):
        with self._lock:  # so that no other write comes between the two looks at an item
            self.counts["requests"] += 1
            if operation := request.headers.get("x-amz-target", "").rpartition(".")[2]:
                return self._dynamodb(operation, request)
            self._bill_other(request)
            return self._send(request.method, request.path, request.headers, request.body)

    def keys(self, unit):
        """What each billed request of this kind was about."""
        return [what for billed, _, what in self.log if billed == unit]

    def _bill(self, unit, amount, what):
        self.counts[unit] += amount
        self.log.append((unit, amount, what))

    def _bill_other(self, request):
        """A request for a missing object is billed too, and a listing costs as much as a PUT."""
        if request.path == "/":
            self._bill("sns", 1, "")
            return
        key = request.path.split("/", 2)[-1]
        self._bill("put" if request.method == "PUT" or "list-type" in request.path else "get", 1, key)

    def _dynamodb(self, operation, request):
        asked = json.loads(request.body)
        written = _keys_written(operation, asked)
        before = [self._size_of(table, key, request) for table, key in written]
        reply = self._send("POST", "/", request.headers, request.body)
        answer = json.loads(reply.body)
        for (table, key), old in zip(written, before, strict=True):
            # The larger of the item before and after counts. A failed condition is billed, but not on the index.
            new = self._size_of(table, key, request)
            copies = _COPIES if reply.status == 200 and (old or new) else 1
            self._bill("write", copies * ceil(max(old, new, 1) / 1024), f"{key['domain']['S']} {key['date']['S']}")
        if not written:
            size = sum(map(item_bytes, answer.get("Items", [answer.get("Item", {})])))
            domain = asked.get("Key", {}).get("domain") or asked.get("ExpressionAttributeValues", {}).get(":domain")
            units = ceil(max(size, 1) / 4096) * (1 if asked.get("ConsistentRead") else 0.5)
            self._bill("read", units, f"{operation} {domain['S'] if domain else ''}")
        return reply

    def _size_of(self, table, key, request):
        headers = request.headers | {"x-amz-target": "DynamoDB_20120810.GetItem"}
        reply = self._send("POST", "/", headers, json.dumps({"TableName": table, "Key": key}).encode())
        return item_bytes(json.loads(reply.body).get("Item", {}))

    def _send(self, method, path, headers, body):
        with closing(HTTPConnection(urlsplit(self.moto).netloc)) as connection:
            sent = {name: value for name, value in headers.items() if name not in ("content-length", "expect")}
            connection.request(method, path, body, sent)
            answer = connection.getresponse()
            kept = [(name, value) for name, value in answer.getheaders() if name.lower() not in _OWN_HEADERS]
            return Reply(answer.read(), answer.status, kept, answer.getheader("Content-Type", ""))


def _keys_written(operation, asked):
    if operation == "BatchWriteItem":
        return [
            (table, {name: write["PutRequest"]["Item"][name] for name in ("domain", "date")})
            for table, writes in asked["RequestItems"].items()
            for write in writes
        ]
    assert operation in ("UpdateItem", "DeleteItem", "GetItem", "Query", "Scan"), f"{operation} has no price here"
    return [(asked["TableName"], asked["Key"])] if operation in ("UpdateItem", "DeleteItem") else []


@contextmanager
def metered(moto):
    """Yields a meter whose `endpoint` stands in for moto's."""
    meter = Meter(moto)
    with Site({"*": meter.forward}) as proxy:
        meter.endpoint = proxy.url("")
        yield meter
