"""Opens a session: chooses the endpoint, checks the server's certificate, and logs in."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from asyncua import Client, ua
from asyncua.crypto import security_policies
from asyncua.crypto.uacrypto import CertProperties

from oss_desktop.sdk import Refusal
from oss_desktop.sources.opcua.certificates import Certificate, TrustList, own_identity
from oss_desktop.sources.opcua.options import Access
from oss_desktop.sources.opcua.passwords import find_password
from oss_desktop.sources.opcua.session import Session

REQUEST_TIMEOUT_S = 6.0
GOODBYE_S = 0.5
SESSION_TIMEOUT_MS = 30_000  # a server has few sessions to give, so those of a lost link must end soon
IN_CLEAR = 'The password would cross the network in clear. Use security = "encrypt".'
POLICIES = ("Aes256Sha256RsaPss", "Aes128Sha256RsaOaep", "Basic256Sha256")
MODES = {
    "encrypt": ua.MessageSecurityMode.SignAndEncrypt,
    "sign": ua.MessageSecurityMode.Sign,
    "none": ua.MessageSecurityMode.None_,
}

# At the lower levels asyncua logs whole requests, logins included; and it logs each failed attempt.
logging.getLogger("asyncua").setLevel(logging.CRITICAL + 1)


@dataclass(frozen=True)
class Target:
    """`base` is where relative paths start. A `password` stands in for the stored one."""

    access: Access
    home: Path
    base: Path
    password: str | None = field(default=None, repr=False)


class _Client(Client):
    def __init__(self, url: str) -> None:
        # Its own watchdog is left idle: a link is judged by the data that arrives.
        super().__init__(url, timeout=REQUEST_TIMEOUT_S, watchdog_intervall=86_400)
        self.name = self.description = "OSS Desktop"
        self.application_uri = self.product_uri = "urn:oss-desktop"
        self.session_timeout = SESSION_TIMEOUT_MS

    async def open_secure_channel(self, renew: bool = False) -> None:
        try:
            await super().open_secure_channel(renew)
        except AssertionError, ConnectionError:
            if renew or self.security_policy.Mode == MODES["none"]:
                raise ConnectionError from None
            # A server refuses a certificate by hanging up, or with a fault that asyncua cannot read.
            raise ua.uaerrors.BadSecurityChecksFailed from None

    async def activate_session(self, username: str | None = None, *others: Any, **login: Any) -> Any:
        if username and self.security_policy.Mode != MODES["encrypt"]:
            policy = self.server_policy(ua.UserTokenType.UserName).SecurityPolicyUri
            if (
                policy == security_policies.SecurityPolicyNone.URI
                or not self.security_policy.peer_certificate
            ):
                raise Refusal(IN_CLEAR)
        return await super().activate_session(username, *others, **login)


@asynccontextmanager
async def connected(target: Target) -> AsyncIterator[Session]:
    """A fresh client each time, since one that has seen a fault cannot be trusted to recover."""
    client = _Client(target.access.url)
    try:
        await _secure(client, target)
        await _log_in(client, target)
        await client.connect()
        yield await Session.open(client)
    finally:
        with suppress(Exception):
            await asyncio.wait_for(client.disconnect(), GOODBYE_S)
        client.disconnect_socket()


async def server_certificate(access: Access) -> Certificate:
    endpoint, _ = await _endpoint(access)
    if not endpoint.ServerCertificate:
        raise Refusal(f"{access.url} has no certificate. Have one installed on the server.")
    return Certificate.first_of(endpoint.ServerCertificate)


async def _endpoint(access: Access) -> tuple[Any, Any]:
    """The server's strongest endpoint of those that the plant file allows, and its policy."""
    endpoints = await _Client(access.url).connect_and_get_server_endpoints()
    allowed = POLICIES if access.policy == "strongest" else (access.policy,)
    for name in ("None",) if access.security == "none" else allowed:
        policy = getattr(security_policies, f"SecurityPolicy{name}")
        with suppress(ua.uaerrors.UaError):
            return Client.find_endpoint(endpoints, MODES[access.security], policy.URI), policy
    words = {mode: word for word, mode in MODES.items()}
    offers = {
        f"{words.get(e.SecurityMode)} ({str(e.SecurityPolicyUri).rpartition('#')[2]})" for e in endpoints
    }
    raise Refusal(
        f'{access.url} does not offer security = "{access.security}" with a policy that is allowed. '
        f"It offers: {', '.join(sorted(offers))}. Have it enabled on the server, or change the setting."
    )


async def _secure(client: _Client, target: Target) -> None:
    access = target.access
    endpoint, policy = await _endpoint(access)
    if access.security == "none" and not (access.user and endpoint.ServerCertificate):
        if access.user:
            raise Refusal(IN_CLEAR)
        return
    certificate = Certificate.first_of(endpoint.ServerCertificate)
    TrustList(target.home).check(access, certificate)
    if access.security == "none":  # the password is still encrypted, and only for the trusted server
        client.security_policy.peer_certificate = certificate.der
        return
    identity = await asyncio.to_thread(own_identity, target.home)
    try:
        client.application_uri = identity.uri
        own, key = (CertProperties(*_loaded(file)) for file in (identity.certificate, identity.key))
        await client.set_security(policy, own, key, None, certificate.der, MODES[access.security])
    except Exception:
        raise Refusal(
            f"Cannot use {identity.certificate} with its key. Replace both, or delete them for new ones."
        ) from None


def _loaded(file: Path) -> tuple[bytes, str]:
    """Its content and its form. Given a path, asyncua would start a thread to read it."""
    return file.read_bytes(), file.suffix.removeprefix(".")


async def _log_in(client: _Client, target: Target) -> None:
    access = target.access
    if access.user:
        client.set_user(access.user)
        client.set_password(target.password or await asyncio.to_thread(find_password, access))
    elif access.user_certificate and access.user_key:
        passphrase = find_password(access) if access.password_env else None
        try:
            await client.load_client_certificate(*_loaded(target.base / access.user_certificate))
            key, form = _loaded(target.base / access.user_key)
            await client.load_private_key(key, passphrase, form)
        except OSError, ValueError, TypeError:
            raise Refusal(
                f"Cannot use {access.user_certificate} with {access.user_key}. Check that both are there, "
                "as .der or .pem, and that password_env holds the key's password if it has one."
            ) from None
