import fcntl
import socket
import struct

import pytest

_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


@pytest.fixture(scope="session", autouse=True)
def loopback_only():
    """Real applications and their pages call other hosts, so they run only where there are none."""
    with open("/proc/net/route") as routes:  # noqa: PTH123
        if len(routes.readlines()) > 1:
            pytest.exit("These tests need a network of their own: run `make test-applications`", 2)
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
