"""A name that does not resolve, told by a resolver of the test's own in a network that has only loopback."""

import json
import socketserver
import subprocess
import sys
import threading

import pytest

_NO_SUCH_NAME = b"\x81\x83\x00\x01" + bytes(6)  # the flags of NXDOMAIN, one question, and no records


class Resolver(socketserver.BaseRequestHandler):
    def handle(self):
        query, connection = self.request
        question = query[12 : query.index(b"\0", 12) + 5]
        self.server.questions.append(question)
        connection.sendto(query[:2] + _NO_SUCH_NAME + question, self.client_address)


@pytest.fixture
def resolver():
    with socketserver.UDPServer(("127.0.0.1", 53), Resolver) as server:
        server.questions = []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("options", [["--no-browser"], []], ids=["served", "rendered"])
def test_a_name_that_does_not_resolve_is_an_outage(resolver, cli, tmp_path, options):
    (settings := tmp_path / "resolv.conf").write_text("nameserver 127.0.0.1\n")
    cli("sites", "add", "--check", "--mobile", *options, "gone.test")
    script = 'mount --bind "$1" /etc/resolv.conf && exec "$2" -m sitegauge daily --format json'
    command = ["unshare", "--mount", "sh", "-c", script, "sh", settings, sys.executable]
    swept = subprocess.run(command, capture_output=True, text=True, check=False)
    assert swept.returncode == 1, swept.stderr
    assert json.loads(swept.stdout)["causes"] == {"dns": 1}
    assert any(question.startswith(b"\4gone\4test\0") for question in resolver.questions)
    findings = map(json.loads, cli("findings", "--format", "json").stdout.splitlines())
    assert [(each["rule"], each["profile"]) for each in findings] == [("down", "desktop"), ("down", "mobile")]
