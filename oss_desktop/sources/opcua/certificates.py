"""This program's own certificate, and the list of servers that it trusts."""

import hashlib
import re
import socket
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote, urlsplit

from asyncua.crypto import cert_gen, uacrypto
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from cryptography.x509.oid import ExtendedKeyUsageOID
from filelock import FileLock

from oss_desktop.history.output import whole_file
from oss_desktop.sdk import Refusal
from oss_desktop.sources.opcua.options import Access

VALID_DAYS = 20 * 365  # a renewal would need the server's administrator


@dataclass(frozen=True)
class Certificate:
    der: bytes

    @classmethod
    def first_of(cls, chain: bytes) -> Certificate:
        if not (first := uacrypto.x509_from_der(chain)):
            raise Refusal("The server has no certificate. Have one installed on it.")
        return cls(first.public_bytes(Encoding.DER))

    @property
    def parsed(self) -> x509.Certificate:
        return x509.load_der_x509_certificate(self.der)

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.der).digest().hex(":").upper()

    def has_fingerprint(self, written: str) -> bool:
        return re.sub(r"[\s:-]", "", written).lower() == hashlib.sha256(self.der).hexdigest()

    def describe(self) -> str:
        """Servers' own tools often show only the SHA-1 thumbprint."""
        parsed = self.parsed
        thumbprint = hashlib.sha1(self.der, usedforsecurity=False).digest().hex(":").upper()
        return (
            f"Subject: {parsed.subject.rfc4514_string()}\n"
            f"Valid until: {parsed.not_valid_after_utc:%Y-%m-%d}\n"
            f"SHA-256 fingerprint: {self.fingerprint}\n"
            f"SHA-1 thumbprint: {thumbprint}"
        )


class Untrusted(Refusal):
    """A server's certificate that someone must look at first."""

    def __init__(self, url: str, certificate: Certificate, changed: bool) -> None:
        self.url, self.certificate, self.changed = url, certificate, changed
        state = "has CHANGED since it was trusted" if changed else "is not trusted yet"
        super().__init__(
            f"The certificate of {url} {state} (SHA-256 {certificate.fingerprint}). An engineer must compare "
            "it with the server's own, and trust it under Set-up or with `oss-desktop trust`."
        )


@dataclass(frozen=True)
class TrustList:
    """One certificate for each address, in the home folder."""

    home: Path

    def check(self, access: Access, certificate: Certificate) -> None:
        if not access.fingerprint:
            path = self._path(access.url)
            if not path.exists() or path.read_bytes() != certificate.der:
                raise Untrusted(access.url, certificate, changed=path.exists())
        elif not certificate.has_fingerprint(access.fingerprint):
            raise Refusal(
                f"The certificate of {access.url} (SHA-256 {certificate.fingerprint}) is not the one that "
                "the plant file names. If the server's was renewed, correct `fingerprint`."
            )
        expiry = certificate.parsed.not_valid_after_utc
        if expiry < datetime.now(UTC) and not access.allow_expired:
            raise Refusal(
                f"The certificate of {access.url} expired on {expiry:%Y-%m-%d}. "
                "Have it renewed, or set allow_expired."
            )

    def trust(self, url: str, certificate: Certificate) -> None:
        with whole_file(self._path(url)) as temporary:
            temporary.write_bytes(certificate.der)

    def forget(self, url: str) -> None:
        self._path(url).unlink(missing_ok=True)

    def _path(self, url: str) -> Path:
        address = urlsplit(url)
        return self.home / "certificates" / "trusted" / f"{quote(address.hostname or '')}-{address.port}.der"


@dataclass(frozen=True)
class Identity:
    """An application's certificate and private key."""

    certificate: Path
    key: Path

    @property
    def uri(self) -> str:
        extensions = Certificate(self.certificate.read_bytes()).parsed.extensions
        names = extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        return names.get_values_for_type(x509.UniformResourceIdentifier)[0]


def own_identity(home: Path, name: str = "oss-desktop") -> Identity:
    """Made on first use. A pair that the plant has put in its place is used as it is."""
    folder = home / "certificates" / "own"
    identity = Identity(folder / f"{name}.der", folder / f"{name}-key.pem")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            if not (identity.certificate.exists() and identity.key.exists()):
                _generate(identity, name)
    except OSError as error:
        raise Refusal(f"Cannot write to {folder}: {error.strerror}. Check its rights and space.") from None
    return identity


def _generate(identity: Identity, name: str) -> None:
    host, key = socket.gethostname().encode("idna").decode(), cert_gen.generate_private_key()
    names = [x509.UniformResourceIdentifier(f"urn:{host}:{name}"), x509.DNSName(host)]
    uses = [ExtendedKeyUsageOID.CLIENT_AUTH, ExtendedKeyUsageOID.SERVER_AUTH]
    certificate = cert_gen.generate_self_signed_app_certificate(
        key, f"{name}@{host}"[:64], {"organizationName": "OSS Desktop"}, names, uses, VALID_DAYS
    )
    with whole_file(identity.key) as temporary:
        temporary.touch(0o600)
        temporary.write_bytes(cert_gen.dump_private_key_as_pem(key))
    with whole_file(identity.certificate) as temporary:
        temporary.write_bytes(certificate.public_bytes(Encoding.DER))
