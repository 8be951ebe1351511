"""Reads the body of a request without letting it fill the memory."""

from starlette.requests import Request


async def body_up_to(request: Request, limit: int) -> bytes:
    """Stops reading once it has more than `limit` bytes, which the caller then refuses."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            break
    return bytes(body)
