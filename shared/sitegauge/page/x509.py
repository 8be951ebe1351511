"""Reads X.509 certificates. Other modules reach the parser, asn1crypto, through this one. It verifies nothing."""

from typing import Any, NamedTuple


class Certificate(NamedTuple):
    subject: str
    issuer: str
    names: list[str]
    """The host names and addresses that it is valid for."""
    not_before: str
    not_after: str
    issuer_urls: list[str]
    """Where its issuer's certificate can be fetched."""


def read_certificate(pem: str) -> Certificate:
    """Raises ValueError if the text is not a certificate."""
    import asn1crypto.pem
    import asn1crypto.x509

    try:
        parsed = asn1crypto.x509.Certificate.load(asn1crypto.pem.unarmor(pem.encode())[2])
        access = parsed.authority_information_access_value or ()
        return Certificate(
            _plain_name(parsed.subject.native),
            _plain_name(parsed.issuer.native),
            [*parsed.valid_domains, *parsed.valid_ips],
            parsed.not_valid_before.isoformat().replace("+00:00", "Z"),
            parsed.not_valid_after.isoformat().replace("+00:00", "Z"),
            [str(each["access_location"].native) for each in access if each["access_method"].native == "ca_issuers"],
        )
    except (TypeError, KeyError) as error:
        raise ValueError(f"The certificate is malformed: {error}") from None


def certificates_in(file: bytes) -> list[bytes]:
    """Returns the certificates, in DER, of a file that an authority publishes in DER, PEM or PKCS #7."""
    import asn1crypto.cms
    import asn1crypto.pem

    is_pem = asn1crypto.pem.detect(file)
    blocks = [der for _, _, der in asn1crypto.pem.unarmor(file, multiple=True)] if is_pem else [file]
    try:
        return [each.dump() for each in asn1crypto.cms.ContentInfo.load(blocks[0])["content"]["certificates"]]
    except (ValueError, TypeError, KeyError):  # it is not PKCS #7
        return blocks


def _plain_name(parts: dict[str, Any]) -> str:
    """Gives a name such as "R11 (Let's Encrypt)"."""
    name, organization = (
        parts.get("common_name") or parts.get("organizational_unit_name"),
        parts.get("organization_name"),
    )
    return (f"{name} ({organization})" if name and organization else str(name or organization or ""))[:200]
