"""Limits the time that a job may take."""

import copy
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sitegauge.model.failure import ErrorCode, Failure
from sitegauge.model.failure_reason import FailureReason

_USUAL_SECONDS = 30

_latest_end = math.inf


@contextmanager
def all_ending_within(seconds: float) -> Iterator[None]:
    """Bounds every deadline that is made meanwhile, on any thread. It is for a process that will be stopped then."""
    global _latest_end
    before, _latest_end = _latest_end, min(_latest_end, time.monotonic() + seconds)
    try:
        yield
    finally:
        _latest_end = before


class Deadline:
    """The moment by which all the steps of a job must end."""

    def __init__(self, seconds: float) -> None:
        now = time.monotonic()
        self.seconds = min(seconds, round(max(0.0, _latest_end - now), 1))
        """The time that the whole job was given."""
        self._end = now + self.seconds
        self._reserved = 0.0
        self._is_unfair = self.seconds < seconds / 2
        """Whether the process had so little time left that missing the deadline says nothing about the site."""

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - time.monotonic())

    def scaled(self, seconds: float) -> float:
        """Lengthens a wait in proportion, if the job was given more than the usual time."""
        return seconds * max(1.0, self.seconds / _USUAL_SECONDS)

    def reserving(self, share: float, at_most: float) -> "Deadline":
        """Returns an earlier deadline, which leaves a share of the remaining time to the steps that follow."""
        earlier = copy.copy(self)
        reserved = min(self.remaining * share, at_most)
        earlier._end, earlier._reserved = self._end - reserved, self._reserved + reserved
        return earlier

    def missed(self, what: str, reason: FailureReason | None = None) -> Failure:
        """Names the time that the step really had, which is less than the job's if some was reserved."""
        limit = f"{self.seconds:g} s"
        if self._reserved:
            limit = f"{round(self.seconds - self._reserved, 1):g} s, its share of the limit of {limit}"
        reason = FailureReason.THIS_MACHINE if self._is_unfair else reason
        return Failure(ErrorCode.TIMEOUT, f"{what} within {limit}", reason=reason)
