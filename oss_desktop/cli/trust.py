"""The `trust` and `password` commands, which set up a PC that has no window."""

import asyncio
import sys
from typing import Annotated

import typer

from oss_desktop.cli.terminal import HomeFolder, PlantFile
lazy from oss_desktop.engine.plant import read_plant
lazy from oss_desktop.engine.site import Site
lazy from oss_desktop.sdk import Refusal, validated
lazy from oss_desktop.sources.opcua.certificates import TrustList, own_identity
lazy from oss_desktop.sources.opcua.connecting import server_certificate
lazy from oss_desktop.sources.opcua.options import OpcUaOptions
lazy from oss_desktop.sources.opcua.passwords import store_password
lazy from oss_desktop.sources.opcua.problems import explain

app = typer.Typer()

StationName = Annotated[str, typer.Argument(metavar="STATION", help="A station of the plant file.")]
Address = Annotated[str | None, typer.Option(help="Which server, if the station has several.")]


@app.command()
def trust(
    station: StationName,
    fingerprint: Annotated[
        str | None, typer.Option(help="Trust it, unasked, if its SHA-256 is this.")
    ] = None,
    forget: Annotated[bool, typer.Option("--forget", help="Take the server off the trust list.")] = False,
    url: Address = None,
    plant: PlantFile = None,
    home: HomeFolder = None,
) -> None:
    """Show the certificate of a station's OPC UA server, and trust it."""
    site = Site.find(plant, home)
    access = _server(site, station, url, "trust a server")
    if forget:
        TrustList(site.home).forget(access.url)
        print(f"{access.url} is off the trust list.")
        return
    try:
        certificate = asyncio.run(server_certificate(access))
    except Exception as error:
        raise Refusal(explain(error, access.url, site.home)) from None
    print(f"{access.url}\n{certificate.describe()}")
    if fingerprint is not None:
        if not certificate.has_fingerprint(fingerprint):
            raise Refusal(
                "The server's fingerprint is another one, so nothing was trusted. Check the address."
            )
    elif not (sys.stdin.isatty() and typer.confirm("Is this the fingerprint that the server itself shows?")):
        raise Refusal("Nothing was trusted. Once the fingerprint is confirmed, give it with --fingerprint.")
    TrustList(site.home).trust(access.url, certificate)
    print(f"Trusted. The server must in turn trust {own_identity(site.home).certificate}.")


@app.command()
def password(
    station: StationName, url: Address = None, plant: PlantFile = None, home: HomeFolder = None
) -> None:
    """Put the password for a station's OPC UA server into this account's keyring."""
    access = _server(Site.find(plant, home), station, url, "change a password")
    if not access.user:
        raise Refusal(f"The source {access.url} has no user. Add one to the plant file first.")
    store_password(access, typer.prompt(f"Password of {access.user} at {access.url}", hide_input=True))
    print("Stored.")


def _server(site: Site, station: str, url: str | None, deed: str) -> OpcUaOptions:
    plant = read_plant(site.plant_file)
    plant.require_engineer(deed)
    entries = (source for source in plant.station(station).sources if source.kind == "opcua")
    found = [validated(OpcUaOptions, entry.options, f"{site.plant_file}, {station}") for entry in entries]
    servers = {server.url: server for server in found}
    if not servers:
        raise Refusal(f"The station {station} has no OPC UA source. Add one to the plant file first.")
    if url not in servers and (url or len(servers) > 1):
        raise Refusal(f"Choose a server of {station} with --url: {', '.join(servers)}.")
    return servers[url] if url else found[0]
