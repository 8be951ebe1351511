"""Defines the query parameters with which a client reads a list page by page."""

from typing import Annotated

from fastapi import Query

After = Annotated[str, Query(max_length=1000, pattern="^[ -~]*$", description="The `next` of the page before.")]
Limit = Annotated[int, Query(ge=1, le=1000, description="The most that one page holds.")]
