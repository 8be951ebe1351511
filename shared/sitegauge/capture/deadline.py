"""Limits the time that a job may take."""

import time

from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.failure_reason import FailureReason

_USUAL_SECONDS = 30


class Deadline:
    """The moment by which all the steps of a job must end."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        """The time that the whole job was given."""
        self._end = time.monotonic() + seconds
        self._reserved = 0.0

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - time.monotonic())

    def scaled(self, seconds: float) -> float:
        """Lengthens a wait in proportion, if the job was given more than the usual time."""
        return seconds * max(1.0, self.seconds / _USUAL_SECONDS)

    def reserving(self, share: float, at_most: float) -> "Deadline":
        """Returns an earlier deadline, which leaves a share of the remaining time to the steps that follow."""
        earlier = Deadline(self.seconds)
        reserved = min(self.remaining * share, at_most)
        earlier._end, earlier._reserved = self._end - reserved, self._reserved + reserved
        return earlier

    def missed(self, what: str, reason: FailureReason | None = None) -> Failure:
        """Names the time that the step really had, which is less than the job's if some was reserved."""
        limit = f"{self.seconds:g} s"
        if self._reserved:
            limit = f"{round(self.seconds - self._reserved, 1):g} s, its share of the limit of {limit}"
        return Failure(ErrorCode.TIMEOUT, f"{what} within {limit}", reason=reason)
