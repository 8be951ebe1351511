"""A certificate authority for tests, whose certificates name the address of their issuer."""

import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


class Issued:
    """A certificate with its key. Without an issuer it signs itself, and one named "server" is for 127.0.0.1."""

    def __init__(self, name, issuer=None, issuer_url=None, lifetime=90, days_left=60, issuer_name=None):
        self.key, self.name = ec.generate_private_key(ec.SECP256R1()), name
        issuer, end = issuer or self, datetime.now(UTC) + timedelta(days=days_left)
        builder = x509.CertificateBuilder(
            issuer_name=x509.Name.from_rfc4514_string(f"CN={issuer_name or issuer.name}"),
            subject_name=x509.Name.from_rfc4514_string(f"CN={name}"),
            public_key=self.key.public_key(),
            serial_number=x509.random_serial_number(),
            not_valid_before=end - timedelta(days=lifetime),
            not_valid_after=end,
        ).add_extension(x509.BasicConstraints(name != "server", None), critical=True)
        if name == "server":
            builder = builder.add_extension(
                x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False
            )
        if issuer_url:
            access = x509.AccessDescription(x509.OID_CA_ISSUERS, x509.UniformResourceIdentifier(issuer_url))
            builder = builder.add_extension(x509.AuthorityInformationAccess([access]), False)
        self.certificate = builder.sign(issuer.key, hashes.SHA256())
        self.pem = self.certificate.public_bytes(serialization.Encoding.PEM)
        self.der = self.certificate.public_bytes(serialization.Encoding.DER)

    def tls(self, *sent_along):
        encoding, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
        key = self.key.private_bytes(encoding, form, serialization.NoEncryption())
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        with trustme.Blob(b"".join([key, self.pem, *(each.pem for each in sent_along)])).tempfile() as file:
            context.load_cert_chain(file)
        return context
