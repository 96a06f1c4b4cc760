import asyncio
import logging
from datetime import UTC, datetime

import keyring
import pytest
from keyring.backend import KeyringBackend
from typer.testing import CliRunner

from oss_desktop.cli.root import gather
from oss_desktop.sdk import Refusal
from oss_desktop.sources.opcua import certificates
from oss_desktop.sources.opcua.certificates import Certificate, TrustList, Untrusted, own_identity
from oss_desktop.sources.opcua.connecting import POLICIES, Target, server_certificate
from oss_desktop.sources.opcua.inspector import Inspector
from oss_desktop.sources.opcua.options import Access
from tests.sources.servers import PASSWORD, USER, PlantServer

CLOCK = "i=2258"


class MemoryKeyring(KeyringBackend, dict):
    priority = 0.1

    def get_password(self, service, username):
        return self.get((service, username))

    def set_password(self, service, username, password):
        self[service, username] = password


@pytest.fixture(autouse=True)
def memory_keyring(monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", MemoryKeyring())


@pytest.fixture
def fingerprint(server):
    return asyncio.run(server_certificate(Access(url=server.url))).fingerprint


def read_clock(folder, password=None, **access):
    inspector = Inspector(Target(Access(**access), folder / "home", folder, password))
    try:
        return inspector.values([CLOCK])[CLOCK].change.value
    finally:
        inspector.close()


@pytest.mark.parametrize(
    ("security", "policy"),
    [*(("encrypt", name) for name in POLICIES), ("sign", "strongest"), ("none", "strongest")],
)
def test_a_user_logs_in_and_the_password_is_never_on_the_wire(cable, fingerprint, tmp_path, security, policy):
    access = {"security": security, "policy": policy, "user": USER, "fingerprint": fingerprint}
    assert read_clock(tmp_path, PASSWORD, url=cable.url, **access)
    assert PASSWORD.encode() not in cable.carried
    assert (USER.encode() in cable.carried) == (security != "encrypt")


def test_a_user_logs_in_with_a_certificate(server, fingerprint, tmp_path):
    user = own_identity(tmp_path / "user", "operator")
    login = {"user_certificate": user.certificate, "user_key": user.key, "fingerprint": fingerprint}
    assert read_clock(tmp_path, url=server.url, **login)
    with pytest.raises(Refusal, match="Cannot use"):
        read_clock(tmp_path, url=server.url, **login | {"user_key": tmp_path / "missing.pem"})


def test_a_wrong_password_is_named_but_never_shown_or_logged(
    server, fingerprint, open_source, monkeypatch, caplog
):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("PLC_PASSWORD", "hunter2")
    live = open_source(
        "opcua", url=server.url, user=USER, password_env="PLC_PASSWORD", fingerprint=fingerprint
    )
    health = live.wait_problem("refused the login")
    assert not health.up
    assert "hunter2" not in health.problem + caplog.text


def test_no_password_goes_to_a_server_that_is_not_trusted(cable, tmp_path):
    for security in ("encrypt", "none"):
        with pytest.raises(Untrusted, match="not trusted yet"):
            read_clock(tmp_path, PASSWORD, url=cable.url, user=USER, security=security)
    assert USER.encode() not in cable.carried


def test_a_changed_a_wrong_and_an_expired_certificate_are_each_refused(tmp_path, monkeypatch):
    access, trusted = Access(url="opc.tcp://plc"), TrustList(tmp_path)
    first, other = (Certificate(own_identity(tmp_path, name).certificate.read_bytes()) for name in "ab")
    trusted.trust(access.url, first)
    trusted.check(access, first)
    with pytest.raises(Untrusted, match="CHANGED"):
        trusted.check(access, other)
    with pytest.raises(Refusal, match="not the one that the plant file names"):
        trusted.check(Access(url=access.url, fingerprint=other.fingerprint), first)

    class Later(datetime):
        @classmethod
        def now(cls, zone):
            return datetime(2200, 1, 1, tzinfo=UTC)

    monkeypatch.setattr(certificates, "datetime", Later)
    with pytest.raises(Refusal, match="expired"):
        trusted.check(access, first)
    trusted.check(Access(url=access.url, allow_expired=True), first)


def test_a_pc_without_a_window_is_set_up_by_two_commands(server, fingerprint, tmp_path):
    plant = tmp_path / "plant.toml"
    source = f'kind = "opcua"\nurl = "{server.url}"\nuser = "{USER}"'
    plant.write_text(f'[stations.lf]\nunit = "ladle"\n[[stations.lf.sources]]\n{source}')

    def run(*arguments, typed=None):
        site = ["--plant", str(plant), "--home", str(tmp_path / "home")]
        return CliRunner().invoke(gather(), [*arguments, "lf", *site], input=typed)

    unasked = run("trust")
    assert fingerprint in unasked.output
    assert "Nothing was trusted" in str(unasked.exception)
    assert "another one" in str(run("trust", "--fingerprint", "00").exception)
    with pytest.raises(Untrusted):
        read_clock(tmp_path, url=server.url, user=USER)

    assert run("trust", "--fingerprint", fingerprint.lower()).exit_code == 0
    with pytest.raises(Refusal, match="keyring has no password"):
        read_clock(tmp_path, url=server.url, user=USER)
    assert PASSWORD not in run("password", typed=PASSWORD).output
    assert read_clock(tmp_path, url=server.url, user=USER)

    run("trust", "--forget")
    with pytest.raises(Untrusted):
        read_clock(tmp_path, url=server.url, user=USER)


def test_a_server_without_security_gets_no_session_by_default_and_never_a_password(tmp_path, request):
    server = PlantServer("asyncua", tmp_path / "server", no_certificate=True).launch()
    request.addfinalizer(server.kill)
    server.start()
    with pytest.raises(Refusal, match=r"does not offer security = .encrypt.*It offers: none \(None\)"):
        read_clock(tmp_path, url=server.url)
    with pytest.raises(Refusal, match="in clear"):
        read_clock(tmp_path, PASSWORD, url=server.url, security="none", user=USER)


def test_a_server_that_does_not_trust_this_program_says_which_file_to_give_it(tmp_path, request):
    server = PlantServer("node-opcua", tmp_path / "server", trusts_nobody=True).launch()
    request.addfinalizer(server.kill)
    fingerprint = asyncio.run(server_certificate(Access(url=server.start().url))).fingerprint
    with pytest.raises(Refusal, match=r"does not accept this program's certificate.*certificates.own"):
        read_clock(tmp_path, url=server.url, fingerprint=fingerprint)
