"""Says what went wrong with a server or a tag, and what to do about it."""

import socket
from pathlib import Path

from asyncua import ua

from oss_desktop.sdk import Refusal

LOGIN_REFUSED = {
    "BadUserAccessDenied",
    "BadIdentityTokenRejected",
    "BadIdentityTokenInvalid",
    "BadUserSignatureInvalid",
}
TAG_FAULTS = {
    "BadNodeIdUnknown": "is not on the server. Check its node under Set-up",
    "BadNodeIdInvalid": "is not on the server. Check its node under Set-up",
    "BadAttributeIdInvalid": "is not a variable. Map another node",
    "BadNotReadable": "may not be read. Ask the server's administrator for the right",
    "BadNotWritable": "may not be written. Ask the server's administrator for the right",
    "BadUserAccessDenied": "is closed to this user. Ask the server's administrator for the right",
    "BadTypeMismatch": "is of the wrong type. Map another node",
    "BadTooManyMonitoredItems": "is over the server's limit of monitored tags. Have the limit raised",
    "BadWaitingForInitialData": "has no value yet. Check the server's link to its PLC",
}


def is_login_refused(error: Exception) -> bool:
    return (
        isinstance(error, ua.uaerrors.UaStatusCodeError) and ua.StatusCode(error.code).name in LOGIN_REFUSED
    )


def tag_fault(code: int) -> str:
    """The end of a sentence about a tag; nothing unless its status is bad."""
    status = ua.StatusCode(code & 0xFFFF0000)
    if not status.is_bad():
        return ""
    return TAG_FAULTS.get(status.name, f"has the status {status.name}. Check the instrument and its PLC")


def explain(error: Exception, url: str, home: Path) -> str:
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, ua.uaerrors.UaStatusCodeError):
        name = ua.StatusCode(error.code).name
        if name in LOGIN_REFUSED:
            return f"{url} refused the login ({name}). Check the user, and the password or certificate."
        if name.startswith(("BadCertificate", "BadSecurityChecks")):
            return (
                f"{url} does not accept this program's certificate ({name}). Have its administrator "
                f"trust the .der file in {home / 'certificates' / 'own'}."
            )
        return f"{url} answered {name}. Check the server's state and its log."
    if isinstance(error, TimeoutError):
        return f"{url} does not answer. Check the server, the network and the firewall."
    if isinstance(error, socket.gaierror):
        return f"The host of {url} is unknown. Check the address."
    if isinstance(error, OSError):
        return f"There is no connection to {url}. Check the address, and that the server is running."
    return f"The link to {url} failed ({type(error).__name__}). Check that it is an OPC UA server."
