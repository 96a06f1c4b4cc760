"""Passwords live in the system keyring or an environment variable, and nowhere else."""

import os

import keyring
from keyring.errors import KeyringError

from oss_desktop.sdk import Refusal
from oss_desktop.sources.opcua.options import Access

NO_KEYRING = "The system keyring is missing or locked. Unlock it, or name a variable in password_env."


def find_password(access: Access) -> str:
    if access.password_env:
        if access.password_env not in os.environ:  # not named, in case the password itself was written there
            raise Refusal(
                "The variable that password_env names is not set. Set it, and start the program again."
            )
        return os.environ[access.password_env]
    try:
        password = keyring.get_password(_service(access), access.user)
    except KeyringError:
        raise Refusal(NO_KEYRING) from None
    if password is None:
        raise Refusal(
            f"The keyring has no password for {access.user} at {access.url}. "
            "Enter it under Set-up or with `oss-desktop password`."
        )
    return password


def store_password(access: Access, password: str) -> None:
    try:
        keyring.set_password(_service(access), access.user, password)
    except KeyringError:
        raise Refusal(NO_KEYRING) from None


def _service(access: Access) -> str:
    return f"oss-desktop {access.url}"
