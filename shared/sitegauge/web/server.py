"""Runs the API and the dashboard on this machine."""

import socket
from collections.abc import Callable
from ipaddress import ip_address

import uvicorn

from sitegauge.model.failure import UsageError
from sitegauge.model.settings import Settings
from sitegauge.web.access import LocalAccess
from sitegauge.web.app import create_app
from sitegauge.web.dashboard.routes import with_dashboard

_MIN_TOKEN_LENGTH = 16


def serve(host: str, port: int, settings: Settings, announce: Callable[[str], None]) -> None:
    """Serves until the process is stopped. `announce` is called with the URL once the port is open."""
    token = settings.server_token
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if (token or not ip_address(address[0]).is_loopback) and len(token or "") < _MIN_TOKEN_LENGTH:
            raise UsageError(f"To serve on {host}, set SITEGAUGE_TOKEN to {_MIN_TOKEN_LENGTH} or more characters")
        listener = socket.create_server(address, family=family, backlog=1024)
    except OSError as error:
        raise UsageError(f"Cannot listen on {host}, port {port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    app = LocalAccess(with_dashboard(create_app(settings)), token)
    announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/")
    # No access log: a `url` parameter may hold a password.
    config = uvicorn.Config(app, log_level="warning", access_log=False, lifespan="off")
    uvicorn.Server(config).run([listener])
