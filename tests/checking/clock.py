from sitegauge.checking.crawler import fetcher, hosts


class PretendClock:
    """Stands in for the crawler's clock. It moves only when the crawler sleeps, so a long pause takes no time."""

    now = 0.0

    def __init__(self, monkeypatch):
        monkeypatch.setattr(fetcher, "time", self)
        monkeypatch.setattr(hosts, "time", self)

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds
