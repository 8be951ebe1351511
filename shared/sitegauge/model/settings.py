"""The settings that come from environment variables.

A command, the web app, a Lambda handler or a public function reads them once, and passes them to all that it calls.
"""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from sitegauge.model.failure import UsageError

TOKEN_VARIABLE = "access_token"


@dataclass(frozen=True, slots=True)
class Settings:
    chosen_home: str | None = None
    table: str | None = None
    bucket: str | None = None
    topic: str | None = None
    worker: str | None = None
    allow: tuple[str, ...] = ()
    chromium: str | None = None
    fingerprints: str | None = None
    advisories: str | None = None
    """It is "on" or "off". Otherwise advisories are used and refreshed once the user has asked for them."""
    lighthouse: str | None = None
    retention_days: int = 0
    webhook: str | None = field(default=None, repr=False)
    webhook_parameter: str | None = None
    stack: str | None = None
    server_token: str | None = field(default=None, repr=False)
    access_token: str | None = field(default=None, repr=False)
    github_token: str | None = field(default=None, repr=False)
    github_token_parameter: str | None = None
    github_api: str | None = None

    @classmethod
    def from_environment(cls) -> Self:
        def setting(name: str) -> str | None:
            return os.environ.get(f"SITEGAUGE_{name}", "").strip() or None

        if not (retention := setting("RETENTION_DAYS") or "0").isdecimal():
            raise UsageError(f"SITEGAUGE_RETENTION_DAYS is {retention!r}, and must be a whole number")
        if (advisories := (setting("ADVISORIES") or "").lower()) not in ("", "on", "off"):
            raise UsageError(f"SITEGAUGE_ADVISORIES is {advisories!r}, and must be on or off")
        return cls(
            advisories=advisories or None,
            retention_days=int(retention),
            chosen_home=setting("HOME"),
            table=setting("TABLE"),
            bucket=setting("BUCKET"),
            topic=setting("TOPIC"),
            worker=setting("WORKER"),
            allow=tuple((setting("ALLOW") or "").replace(",", " ").split()),
            chromium=setting("CHROMIUM"),
            lighthouse=setting("LIGHTHOUSE"),
            fingerprints=setting("FINGERPRINTS"),
            webhook=setting("WEBHOOK"),
            webhook_parameter=setting("WEBHOOK_PARAMETER"),
            stack=setting("STACK"),
            server_token=setting("TOKEN"),
            access_token=os.environ.get(TOKEN_VARIABLE, "").strip() or None,
            github_token=setting("GITHUB_TOKEN"),
            github_token_parameter=setting("GITHUB_TOKEN_PARAMETER"),
            github_api=setting("GITHUB_API"),
        )

    @property
    def home(self) -> Path:
        if self.chosen_home:
            return Path(self.chosen_home).expanduser()
        import platformdirs

        return platformdirs.user_data_path("sitegauge", appauthor=False)

    @property
    def lighthouse_folder(self) -> Path:
        return Path(self.lighthouse).expanduser().absolute() if self.lighthouse else self.home / "lighthouse"
