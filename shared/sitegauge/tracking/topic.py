"""Publishes to the SNS topic that carries each day's tasks."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from sitegauge.model.backoff import attempts
from sitegauge.model.failure import StoreError
from sitegauge.store.cloud.session import as_store_errors, aws_session, client_config

_BATCH = 10
_PUBLISHERS = 16
_PAUSES = (0.1, 0.2, 0.4, 0.8, 1.6)


class Topic:
    def __init__(self, arn: str) -> None:
        self._arn = arn
        self._label = f"The topic {arn}"
        with client_config(self._label) as config:
            self._client = aws_session().client("sns", config=config)

    def publish(self, messages: Sequence[str]) -> None:
        """Publishes the messages. If SNS keeps refusing some, all the others are published before this raises."""
        batches = (messages[start : start + _BATCH] for start in range(0, len(messages), _BATCH))
        with ThreadPoolExecutor(_PUBLISHERS) as pool:
            refusals = [code for codes in pool.map(self._publish_batch, batches) for code in codes]
        if refusals:
            codes = ", ".join(sorted(set(refusals)))
            raise StoreError(f"{self._label} refused {len(refusals):,} of {len(messages):,} messages: {codes}")

    def _publish_batch(self, messages: Sequence[str]) -> list[str]:
        """Returns the error code of each message that never went through. SNS reports those inside a 200."""
        left = {str(number): message for number, message in enumerate(messages)}
        refusals = {}
        for _ in attempts(_PAUSES):
            with as_store_errors(self._label):
                answer = self._client.publish_batch(
                    TopicArn=self._arn,
                    PublishBatchRequestEntries=[{"Id": id_, "Message": message} for id_, message in left.items()],
                )
            refusals = {failed["Id"]: failed["Code"] for failed in answer.get("Failed", ())}
            if not (left := {id_: left[id_] for id_ in refusals}):
                break
        return list(refusals.values())
