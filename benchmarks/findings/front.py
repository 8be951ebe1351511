"""The server at ports 80 and 443. It ends TLS for the applications, and stands in for every other host."""

import ssl
from contextlib import closing, contextmanager
from http.client import HTTPConnection

from benchmarks.findings.network import ISSUER_HOST
from tests.sites.server import Reply, Site

_OF_ONE_CONNECTION = {"connection", "content-length", "transfer-encoding", "keep-alive"}
BAD_GATEWAY = "<html><head><title>502 Bad Gateway</title></head><body><h1>502 Bad Gateway</h1></body></html>"


class Front:
    def __init__(self, network):
        self.network = network
        self.answers = {}
        """For each host, a Reply or a function from the request to one."""
        self.certificates = {}
        issuer = ssl.PEM_cert_to_DER_cert(network.issuer.cert_pem.bytes().decode())
        self.serve(ISSUER_HOST, Reply(issuer, type="application/pkix-cert"))

    def serve(self, host, answer):
        if host not in self.certificates:
            self.network.add_host(host)
            self.certificates[host] = self.network.certificate(host)
        self.answers[host] = answer

    @contextmanager
    def listening(self, without_tls=None):
        """`without_tls` answers at port 80, for all hosts. By default they answer there as they do at port 443."""
        tls = self.network.certificate("front.test")
        tls.sni_callback = lambda connection, host, _: setattr(connection, "context", self.certificates.get(host, tls))
        routes = {"*": self._answer}
        with Site({"*": without_tls or self._answer}, fixed_port=80), Site(routes, tls=tls, fixed_port=443):
            yield self

    def _answer(self, request):
        answer = self.answers.get(request.headers["host"])
        return answer(request) if callable(answer) else answer


def forward(port, request):
    """Returns the reply of the application at `port`, as a reverse proxy does."""
    headers = request.headers | {"x-forwarded-proto": "https", "connection": "close"}
    headers.pop("accept-encoding", None)
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        try:
            connection.request(request.method, request.path, request.body or None, headers)
        except ConnectionRefusedError:
            return Reply(BAD_GATEWAY, 502, type="text/html")
        response = connection.getresponse()
        passed_on = [(name, value) for name, value in response.getheaders() if name.lower() not in _OF_ONE_CONNECTION]
        return Reply(response.read(), response.status, passed_on, type="")


def script(code):
    return Reply(code, type="text/javascript", headers={"Access-Control-Allow-Origin": "*"})


def page(markup, status=200):
    return Reply(markup, status, type="text/html; charset=utf-8")
