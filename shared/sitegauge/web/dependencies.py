"""Defines the types that a route names among its parameters to have FastAPI pass them in."""

from typing import Annotated

from fastapi import Depends, Query, Request

from sitegauge.model.settings import Settings


async def _settings_of_app(request: Request) -> Settings:  # async, or FastAPI would run it in a thread
    settings: Settings = request.app.state.settings
    return settings


AppSettings = Annotated[Settings, Depends(_settings_of_app)]
GroupName = Annotated[str | None, Query(description="Only the sites of this group, in any letter case.")]
