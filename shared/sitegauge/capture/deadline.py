"""Limits the time that a job may take."""

import time

from sitegauge.model.failure import ErrorCode, Failure

_USUAL_SECONDS = 30


class Deadline:
    """The moment by which all the steps of a job must end."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        """The time that the whole job was given."""
        self._end = time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - time.monotonic())

    def scaled(self, seconds: float) -> float:
        """Lengthens a wait in proportion, if the job was given more than the usual time."""
        return seconds * max(1.0, self.seconds / _USUAL_SECONDS)

    def reserving(self, share: float, at_most: float) -> "Deadline":
        """Returns an earlier deadline, which leaves a share of the remaining time to the steps that follow."""
        earlier = Deadline(self.seconds)
        earlier._end = self._end - min(self.remaining * share, at_most)
        return earlier

    def missed(self, what: str) -> Failure:
        return Failure(ErrorCode.TIMEOUT, f"{what} within {self.seconds:g} s")
