"""The store on AWS, which is one DynamoDB table and one S3 bucket."""

from contextlib import AbstractContextManager, nullcontext

from sitegauge.model import clock
from sitegauge.store.cloud.bucket import BucketBlobs
from sitegauge.store.cloud.days import DynamoDays
from sitegauge.store.cloud.entries import DynamoEntries
from sitegauge.store.cloud.retention import Retention
from sitegauge.store.cloud.table import DynamoTable


class CloudStore:
    def __init__(self, table_name: str, bucket_name: str, retention_days: int = 0) -> None:
        table = DynamoTable(table_name)
        self.entries = DynamoEntries(table)
        self.retention = Retention(table, retention_days)
        self.days = DynamoDays(table, self.retention.expiry)
        self.blobs = BucketBlobs(bucket_name)

    def renewing_since(self) -> str | None:
        """Each month's first load of a site puts all its blobs, if the bucket keeps them that much longer than days."""
        return f"{clock.today()[:7]}-01" if self.retention.blobs_outlast_a_month() else None

    def together(self) -> AbstractContextManager[bool]:
        return nullcontext(enter_result=False)
