"""The policy as a pure function, then connections to a stand-in on 127.0.0.2, each with an unguarded control."""

import socket

import pytest

import sitegauge
from sitegauge.capture.guard import AddressPolicy
from sitegauge.metrics import select_metrics
from sitegauge.scanning.scanner import Scanner
from tests.environment import current_settings
from tests.sites.server import redirect

PAGE = "<!doctype html><title>Home</title><h1>Hello</h1>"
NOT_PUBLIC = """0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.169.254 172.16.0.1 192.0.0.192 192.168.1.1 198.18.0.1
    224.0.0.1 240.0.0.1 255.255.255.255 168.63.129.16 :: ::1 fe80::1 fec0::1 fd00:ec2::254 ff02::1 2001:db8::1
    ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001:0:a00:1::""".split()


@pytest.mark.parametrize("address", NOT_PUBLIC)
def test_addresses_that_are_not_public(address):
    assert not AddressPolicy().permits("example.com", address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "::ffff:8.8.8.8", "64:ff9b::808:808"])
def test_public_addresses(address):
    assert AddressPolicy().permits("example.com", address)


def test_allowed_hosts_and_ranges():
    policy = AddressPolicy.allowing(["Intranet.Test.", "bücher.test", "10.1.0.0/16", "[::1]"])
    assert policy.permits("intranet.test", "192.168.0.1")
    assert policy.permits("xn--bcher-kva.test", "192.168.0.1")
    assert policy.permits("any.test", "::ffff:10.1.2.3")
    assert policy.permits("[::1]", "::1")
    assert not policy.permits("sub.intranet.test", "192.168.0.1")
    assert not policy.permits("any.test", "10.2.0.1")


@pytest.mark.parametrize("entry", ["10.0.0.0/33", "http://host", "host:80", "*"])
def test_a_wrong_entry_is_named(entry):
    with pytest.raises(sitegauge.UsageError, match="SITEGAUGE_ALLOW"):
        AddressPolicy.allowing([entry])


@pytest.mark.parametrize("browser", [False, True], ids=["served", "rendered"])
class TestConnections:
    @pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])
    def test_a_target_from_outside_is_not_trusted(self, serve, browser, host):
        site = serve({"/": PAGE})
        url = f"http://{host}:{site.port}/"
        assert (
            Scanner(select_metrics("page"), current_settings(), browser=browser).scan(url).failures["page"].code
            == "forbidden_address"
        )
        assert site.connections == 0

    def test_redirects(self, serve, browser, monkeypatch):
        inner = serve({"/": PAGE}, host="127.0.0.2")
        site = serve({"/http": redirect(inner.url()), "/meta": f'<meta http-equiv=refresh content="0;{inner.url()}">'})
        for path in site.routes:
            assert sitegauge.scan(site.url(path), "page", browser).failures["page"].code == "forbidden_address"
        assert inner.connections == 0
        monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.2")
        assert all(sitegauge.scan(site.url(path), "page", browser).ok for path in site.routes)

    def test_sheets_imports_and_scripts(self, serve, browser, monkeypatch):
        inner = serve({"*": "p{color:red}"}, host="127.0.0.2")
        markup = f"""{PAGE}<link rel=stylesheet href={inner.url("/a.css")}><link rel=stylesheet href=/moved.css>
            <style>@import "{inner.url("/c.css")}";</style><script src={inner.url("/d.js")}></script>"""
        site = serve({"/": markup, "/moved.css": redirect(inner.url("/b.css"))})
        colors = sitegauge.scan(site.url(), "css-colors,technologies", browser).metrics["css-colors"]
        assert inner.connections == 0
        assert [gap.rpartition(": ")[2] for gap in colors.incomplete] == ["forbidden_address"] * 3
        monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.0/24")
        sitegauge.scan(site.url(), "css-colors,technologies", browser)
        assert sorted(inner.paths) == ["/a.css", "/b.css", "/c.css", "/d.js"]

    def test_a_proxy_in_the_environment_is_not_used(self, serve, browser, monkeypatch):
        proxy = serve({"*": PAGE})
        monkeypatch.setenv("http_proxy", proxy.url())
        monkeypatch.delenv("no_proxy", raising=False)
        assert sitegauge.scan(serve({"/": PAGE}).url(), "page", browser).ok
        assert proxy.connections == 0


def test_every_way_out_of_a_rendered_page(serve, monkeypatch):
    inner = serve({"*": "1"}, host="127.0.0.2")
    at = inner.url("")
    site = serve(
        {
            "/worker.js": f"fetch('{at}/worker')",
            "/": f"""{PAGE}<img src={at}/img><iframe src={at}/frame></iframe><object data={at}/object></object>
                <video src={at}/video autoplay muted></video><link rel=prefetch href={at}/prefetch>
                <form action={at}/form method=post target=f></form><iframe name=f></iframe>
                <script>fetch('{at}/fetch'); navigator.sendBeacon('{at}/beacon'); new EventSource('{at}/events');
                new WebSocket('{at.replace("http", "ws")}/socket'); new Worker('/worker.js'); import('{at}/module');
                document.forms[0].submit(); setTimeout(() => 0, 1000)</script>""",
        }
    )
    network = sitegauge.scan(site.url(), "network").metrics["network"]
    assert inner.connections == 0
    assert "127.0.0.2 is not a public address" in network.incomplete[0]
    monkeypatch.setenv("SITEGAUGE_ALLOW", "127.0.0.2")
    sitegauge.scan(site.url(), "network")
    ways = "img frame object video prefetch form fetch beacon events socket worker module".split()
    assert set(inner.paths) == {f"/{way}" for way in ways}


def test_webrtc_sends_no_udp(serve):
    with socket.socket(type=socket.SOCK_DGRAM) as stun:
        stun.bind(("127.0.0.2", 0))
        stun.settimeout(0.1)
        script = f"""const server = {{urls: 'stun:127.0.0.2:{stun.getsockname()[1]}'}};
            const peer = new RTCPeerConnection({{iceServers: [server]}}); peer.createDataChannel('x');
            peer.setLocalDescription().then(() => fetch('/offered')); setTimeout(() => 0, 1000)"""
        site = serve({"/": f"{PAGE}<script>{script}</script>"})
        assert sitegauge.scan(site.url(), "page").ok
        assert "/offered" in site.paths
        with pytest.raises(TimeoutError):
            stun.recv(100)
