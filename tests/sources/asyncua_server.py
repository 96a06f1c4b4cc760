"""An asyncua server on loopback, driven by JSON lines on standard input. See servers.py."""

import asyncio
import json
import logging
import sys
from datetime import UTC, datetime
from pathlib import Path

from asyncua import Server, ua
from asyncua.common.utils import ServiceError
from asyncua.crypto.permission_rules import User, UserRole
from asyncua.server.internal_session import InternalSession

from oss_desktop.sources.opcua.certificates import own_identity

CONFIG = json.loads(sys.argv[1])
PAGE = 3  # so that every history needs continuation points


class Users:
    def get_user(self, iserver, username=None, password=None, certificate=None):
        allowed = username is None or (username, password) == (CONFIG["user"], CONFIG["password"])
        return User(role=UserRole.User) if allowed else None


class Plant:
    def __init__(self, server):
        self.server, self.folder, self.nodes, self.kept = server, None, {}, set()
        self.history = server.iserver.history_manager.storage
        self.history.max_history_data_response_size = PAGE

    async def write(self, tags):
        for tag in tags:
            variant = ua.Variant(tag["value"], ua.VariantType[tag["type"]])
            node = self.nodes.get(tag["name"]) or await self.add(tag["name"], variant, tag["history"])
            status = ua.StatusCode(getattr(ua.StatusCodes, tag["status"]))
            data = ua.DataValue(variant, status, datetime.fromtimestamp(tag["time"], UTC))
            await self.server.write_attribute_value(node.nodeid, data)
            if node in self.kept:
                await self.history.save_node_value(node.nodeid, data)

    async def add(self, name, variant, history):
        index = await self.server.register_namespace("urn:plant")
        self.folder = self.folder or await self.server.nodes.objects.add_object(index, "Plant")
        node = await self.folder.add_variable_with_id(
            ua.NodeId(name, index), ua.QualifiedName(name, index), variant
        )
        self.nodes[name] = node
        await node.set_writable()
        if history:
            await node.set_attr_bit(ua.AttributeIds.AccessLevel, ua.AccessLevel.HistoryRead)
            await self.history.new_historized_node(node.nodeid, None)
            self.kept.add(node)
        return node

    async def read(self, name):
        return await self.nodes[name].read_value()

    async def start(self):
        await self.server.start()


def limit_subscribing(most):
    """asyncua's server has no operation limits. This one has a limit that it does not state."""
    create = InternalSession.create_monitored_items

    async def limited(self, parameters):
        if len(parameters.ItemsToCreate) > most:
            raise ServiceError(ua.StatusCodes.BadTooManyOperations)
        return await create(self, parameters)

    InternalSession.create_monitored_items = limited


async def main():
    logging.disable()
    identity = own_identity(Path(CONFIG["folder"]), "server")
    server = Server(user_manager=Users())
    await server.init()
    await server.set_application_uri(identity.uri)
    if not CONFIG.get("no_certificate"):
        await server.load_certificate(identity.certificate)
        await server.load_private_key(identity.key)
    server.set_endpoint(f"opc.tcp://127.0.0.1:{CONFIG['port']}")
    for number in range(CONFIG["namespaces_before"]):
        await server.register_namespace(f"urn:other:{number}")
    if CONFIG["limit"]:
        limit_subscribing(CONFIG["limit"])
    plant = Plant(server)
    while line := await asyncio.to_thread(sys.stdin.readline):
        command = json.loads(line)
        print(f"={json.dumps(await getattr(plant, command.pop('do'))(**command))}", flush=True)


asyncio.run(main())
