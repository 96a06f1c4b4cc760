"""What a plant file says about an OPC UA source."""

import re
from base64 import b64decode
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import urlsplit
from uuid import UUID

from pydantic import AfterValidator, Field, field_validator, model_validator

from oss_desktop.sdk import Settings

HEAT = "heat"  # the key in `tags` of the node that holds the heat's number
MOST_TAGS = 20_000
STANDARD_PORT = 4840
NODE = re.compile(r"(?:nsu=(?P<uri>[^;]+);|ns=(?P<index>[0-9]{1,4});)?(?P<kind>[isgb])=(?P<name>.+)")


class NodeName(NamedTuple):
    """A node as text names it (OPC 10000-6, 5.3.1.10). `namespace` counts only if there is no `uri`."""

    uri: str
    namespace: int
    identifier: int | str | UUID | bytes

    @classmethod
    def of(cls, text: str) -> NodeName:
        """Raises ValueError if it names no node."""
        if parts := NODE.fullmatch(text):
            with suppress(ValueError):
                identifier = _identifier(parts["kind"], parts["name"])
                return cls(parts["uri"] or "", int(parts["index"] or 0), identifier)
        raise ValueError("write a node as nsu=<namespace URI>;s=<name>, or with i=<number>")


def _identifier(kind: str, name: str) -> int | str | UUID | bytes:
    if kind == "i":
        if not 0 <= int(name) < 2**32:
            raise ValueError
        return int(name)
    return UUID(name) if kind == "g" else b64decode(name, validate=True) if kind == "b" else name


def _node(text: str) -> str:
    NodeName.of(text.strip())
    return text.strip()


Node = Annotated[str, AfterValidator(_node)]


class Tag(Settings):
    """Where one signal comes from. `heat` replaces the station's heat tag for this signal."""

    node: Node
    unit: str = ""
    trigger: Node | None = None
    totaliser: bool = False
    heat: Node | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_node(cls, given: Any) -> Any:
        return {"node": given} if isinstance(given, str) else given

    @property
    def nodes(self) -> list[str]:
        return [node for node in (self.node, self.trigger, self.heat) if node]


class WriteBack(Settings):
    """The advisory tags. Without `valid` and `heartbeat`, a screen could not tell old advice from new."""

    valid: Node
    heartbeat: Node
    action: Node | None = None
    amount: Node | None = None
    unit: Node | None = None
    prediction: Node | None = None
    low: Node | None = None
    high: Node | None = None
    heat: Node | None = None
    sequence: Node | None = None
    prediction_name: str = ""

    @property
    def nodes(self) -> dict[str, str]:
        return self.model_dump(exclude={"prediction_name"}, exclude_none=True)


class Access(Settings):
    """How to reach a server and log in."""

    url: str = Field(title="Address", description="opc.tcp://host:port")
    security: Literal["encrypt", "sign", "none"] = Field("encrypt", title="Security")
    policy: Literal["strongest", "Aes256Sha256RsaPss", "Aes128Sha256RsaOaep", "Basic256Sha256"] = Field(
        "strongest", title="Security policy"
    )
    user: str = Field("", title="User")
    password_env: str = Field(
        "", title="Password variable", description="An environment variable, in place of the keyring"
    )
    user_certificate: Path | None = Field(None, title="User certificate")
    user_key: Path | None = Field(None, title="User's private key")
    fingerprint: str = Field(
        "", title="Server fingerprint", description="SHA-256. If given, no other certificate is trusted"
    )
    allow_expired: bool = Field(False, title="Accept an expired server certificate")

    @model_validator(mode="before")
    @classmethod
    def _keeps_no_password(cls, given: Any) -> Any:
        if isinstance(given, dict) and "password" in given:
            raise ValueError("a password does not belong in the plant file; use the keyring or password_env")
        return given

    @field_validator("url")
    @classmethod
    def _complete(cls, url: str) -> str:
        if "@" in url:
            raise ValueError("a login does not belong in the address; give it as user")
        try:
            parts = urlsplit(url.strip())
            port = parts.port
        except ValueError:
            raise ValueError("write it as opc.tcp://host:port") from None
        if parts.scheme != "opc.tcp" or not parts.hostname or port == 0:
            raise ValueError("write it as opc.tcp://host:port")
        netloc = parts.netloc if port else f"{parts.netloc.rstrip(':')}:{STANDARD_PORT}"
        return parts._replace(netloc=netloc).geturl()

    @field_validator("security", mode="before")
    @classmethod
    def _any_case(cls, given: Any) -> Any:
        return given.lower().removeprefix("signand") if isinstance(given, str) else given

    @model_validator(mode="after")
    def _one_login(self) -> Self:
        if bool(self.user_certificate) != bool(self.user_key):
            raise ValueError("user_certificate and user_key go together")
        if self.user and self.user_certificate:
            raise ValueError("give either user or user_certificate")
        return self


class ServerOptions(Access):
    sampling_ms: float = Field(0, title="Sampling (ms)", description="0 is every change", ge=0, le=60_000)
    silence_s: float = Field(3, title="Stale after silence (s)", ge=2, le=60)
    backfill_hours: float = Field(12, title="History to read after an outage (h)", ge=0, le=48)
    together_s: float = Field(0.25, title="Changes count as together within (s)", ge=0, le=5)
    dose_ends_s: float = Field(5, title="A totaliser's dose ends after (s)", gt=0, le=600)
    hold_s: float = Field(10, title="Repeat a constant plantwide tag every (s)", ge=1, le=600)
    write_back: WriteBack | None = Field(None, title="Write the advice back to these tags")


class TagTable(Settings):
    tags: dict[str, Tag] = Field(default_factory=dict, max_length=MOST_TAGS)

    @field_validator("tags", mode="before")
    @classmethod
    def _dotted(cls, given: Any) -> Any:
        return _flattened(given) if isinstance(given, dict) else given


class OpcUaOptions(TagTable, ServerOptions):
    @model_validator(mode="after")
    def _never_writes_an_input(self) -> Self:
        written = list(self.write_back.nodes.values()) if self.write_back else []
        read = {node for tag in self.tags.values() for node in tag.nodes}
        if len(set(written)) < len(written) or read.intersection(written):
            raise ValueError("each write_back entry needs a node of its own, which no tag reads")
        return self


def _flattened(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """TOML reads an unquoted `analysis.C = ...` as a table inside a table."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, dict) and value and not value.keys() & Tag.model_fields.keys():
            flat |= _flattened(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat
