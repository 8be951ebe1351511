"""A network that has only loopback, with host names and a certificate authority of its own."""

import fcntl
import os
import socket
import ssl
import struct
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from benchmarks.harness import debian_package

ISSUER_HOST = "authority.test"
"""Where a certificate says that its issuer's certificate can be fetched."""

_SET_INTERFACE_FLAGS, _UP = 0x8914, 1
_OUTER_NETWORK = "FINDINGS_OUTER_NETWORK"


def is_isolated():
    return os.environ.get(_OUTER_NETWORK) not in (None, str(Path("/proc/self/ns/net").readlink()))


def restart_isolated():
    """Replaces this process with the same command, in a network and with mounts of its own."""
    os.environ[_OUTER_NETWORK] = str(Path("/proc/self/ns/net").readlink())
    os.execvp("unshare", ["unshare", "--map-root-user", "--net", "--mount", sys.executable, *sys.orig_argv[1:]])


class Network:
    """Sets up the isolated process, so that it and the commands that it runs know our names and trust our authority."""

    def __init__(self, folder):
        assert is_isolated()
        self._folder = folder
        with socket.socket() as handle:
            fcntl.ioctl(handle, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
        (folder / "hosts").write_text("127.0.0.1 localhost\n")
        subprocess.run(["mount", "--bind", folder / "hosts", "/etc/hosts"], check=True)
        self._root = trustme.CA()
        self.issuer = self._root.create_child_ca()
        self._trust_authority()
        # Third parties are on loopback too, where the address guard would refuse them.
        os.environ["SITEGAUGE_ALLOW"] = "127.0.0.1/32"
        for users_own in ("SITEGAUGE_WEBHOOK", "SITEGAUGE_TABLE"):
            os.environ.pop(users_own, None)

    def add_host(self, host):
        with (self._folder / "hosts").open("a") as hosts:
            hosts.write(f"127.0.0.1 {host}\n")

    def certificate(self, host, lifetime=90, days_left=60, intermediate=True):
        """Returns a server's TLS context. Like a public authority's certificates, this one names its issuer's URL."""
        end = datetime.now(UTC) + timedelta(days=days_left)
        issued = self.issuer.issue_cert(host, not_before=end - timedelta(days=lifetime), not_after=end)
        leaf = self._with_issuer_url(x509.load_pem_x509_certificate(issued.cert_chain_pems[0].bytes()))
        chain = leaf.public_bytes(serialization.Encoding.PEM) + (self.issuer.cert_pem.bytes() if intermediate else b"")
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        with trustme.Blob(issued.private_key_pem.bytes() + chain).tempfile() as file:
            context.load_cert_chain(file)
        return context

    def _with_issuer_url(self, leaf):
        url = x509.UniformResourceIdentifier(f"http://{ISSUER_HOST}/issuer.der")
        access = x509.AuthorityInformationAccess([x509.AccessDescription(x509.OID_CA_ISSUERS, url)])
        builder = x509.CertificateBuilder(
            issuer_name=leaf.issuer,
            subject_name=leaf.subject,
            public_key=leaf.public_key(),
            serial_number=leaf.serial_number,
            not_valid_before=leaf.not_valid_before_utc,
            not_valid_after=leaf.not_valid_after_utc,
            extensions=list(leaf.extensions),
        )
        key = serialization.load_pem_private_key(self.issuer.private_key_pem.bytes(), None)
        return builder.add_extension(access, critical=False).sign(key, hashes.SHA256())

    def _trust_authority(self):
        """The served load reads SSL_CERT_FILE, and Chromium reads a database in the home folder."""
        root_file, home = self._folder / "root.pem", self._folder / "home"
        self._root.cert_pem.write_to_path(root_file)
        (home / ".pki/nssdb").mkdir(parents=True)
        database = [debian_package("libnss3-tools") / "usr/bin/certutil", "-d", f"sql:{home}/.pki/nssdb"]
        subprocess.run([*database, "-N", "--empty-password"], check=True)
        subprocess.run([*database, "-A", "-n", "root", "-t", "C,,", "-i", root_file], check=True)
        os.environ.setdefault("PLAYWRIGHT_BROWSERS_PATH", str(Path.home() / ".cache/ms-playwright"))
        os.environ.update(SSL_CERT_FILE=str(root_file), HOME=str(home), no_proxy="*")
