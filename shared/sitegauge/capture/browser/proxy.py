"""Gives the browser its only way out: a SOCKS5 proxy that resolves a name, checks it, and connects to that address.

Request interception misses redirects, WebSockets and DNS rebinding; a proxy sees every connection.
"""

import asyncio
import socket
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from aiohappyeyeballs import AddrInfoType, start_connection

from sitegauge.capture.failures import Unreachable, forbidden
from sitegauge.capture.guard import AddressPolicy
from sitegauge.capture.offline import unresolved
from sitegauge.model.failure import ErrorCode, Failure

_NO_AUTHENTICATION = b"\x05\x00"
_CONNECT_BY_NAME = b"\x05\x01\x00\x03"  # Chromium sends IP addresses as names too
_GRANTED = b"\x05\x00\x00\x01" + bytes(6)
_REFUSED = b"\x05\x02\x00\x01" + bytes(6)
_NEXT_ADDRESS_AFTER = 0.25


@dataclass(frozen=True, slots=True)
class Route:
    """How the proxy reached a host, which the browser cannot see. Times are in milliseconds."""

    address: str
    dns: float
    connect: float


Routes = Mapping[tuple[str, int], Route | Failure]


def refusals(routes: Routes) -> list[str]:
    """Returns the guard's refusals. Unlike other failures, they are our doing and leave a result incomplete."""
    failures = (route for route in routes.values() if isinstance(route, Failure))
    return [failure.message for failure in failures if failure.code is ErrorCode.FORBIDDEN_ADDRESS]


class GuardProxy:
    def __init__(self, policy: AddressPolicy) -> None:
        self.routes: dict[tuple[str, int], Route | Failure] = {}
        """The first success, or else the last failure, for each host and port."""
        self._policy = policy
        self._tunnels: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0, backlog=256)
        self.port: int = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        for tunnel in self._tunnels:
            tunnel.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        tunnel = asyncio.create_task(self._tunnel(reader, writer))
        self._tunnels.add(tunnel)
        tunnel.add_done_callback(self._tunnels.discard)
        tunnel.add_done_callback(lambda _: writer.close())

    async def _tunnel(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError):
            _, methods = await reader.readexactly(2)
            await reader.readexactly(methods)
            writer.write(_NO_AUTHENTICATION)
            request = await reader.readexactly(5)
            if request[:4] != _CONNECT_BY_NAME:
                return
            place = await reader.readexactly(request[4] + 2)
            host, port = place[:-2].decode("latin-1").strip("[]"), int.from_bytes(place[-2:])
            try:
                site_reader, site_writer = await self._connect(host, port)
            except Failure as failure:
                if not isinstance(self.routes.get((host, port)), Route):
                    self.routes[host, port] = failure
                writer.write(_REFUSED)
                return
            writer.write(_GRANTED)
            await asyncio.gather(_copy(reader, site_writer), _copy(site_reader, writer))

    async def _connect(self, host: str, port: int) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        started = time.perf_counter()
        # As in a browser and in libcurl, names under .localhost never go to DNS.
        name = "localhost" if host.endswith(".localhost") else host
        try:
            found = await _look_up(name, port)
        except (OSError, UnicodeError):
            raise unresolved(host) from None
        permitted = [entry for entry in found if self._policy.permits(host, str(entry[4][0]))]
        if not permitted:
            raise forbidden(host)
        resolved = time.perf_counter()
        try:
            connection = await start_connection(permitted, happy_eyeballs_delay=_NEXT_ADDRESS_AFTER)
        except OSError:
            raise Unreachable(f"{host}:{port}") from None
        if not isinstance(self.routes.get((host, port)), Route):
            address = connection.getpeername()[0]
            self.routes[host, port] = Route(
                address, (resolved - started) * 1000, (time.perf_counter() - resolved) * 1000
            )
        return await asyncio.open_connection(sock=connection)


def _look_up(name: str, port: int) -> asyncio.Future[Sequence[AddrInfoType]]:
    """Resolves a name on its own thread, since silent name servers would fill asyncio's small pool."""
    found: Future[Sequence[AddrInfoType]] = Future()
    found.set_running_or_notify_cancel()

    def ask() -> None:
        try:
            found.set_result(socket.getaddrinfo(name, port, type=socket.SOCK_STREAM))
        except Exception as error:
            found.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    return asyncio.wrap_future(found)


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        with suppress(OSError):
            while chunk := await reader.read(256 * 1024):
                writer.write(chunk)
                await writer.drain()
    finally:
        writer.close()
