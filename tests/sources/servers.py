"""Real OPC UA servers in processes of their own, to write to, freeze, kill and start again."""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

HERE = Path(__file__).parent
COMMANDS = {
    "node-opcua": ["node", str(HERE / "node" / "server.js")],
    "asyncua": [sys.executable, str(HERE / "asyncua_server.py")],
}
TYPES = {bool: "Boolean", int: "Int32", float: "Double", str: "String"}
USER, PASSWORD = "operator", "s3cret-Pa55"
PATIENCE_S = 90


def node(name):
    return f"nsu=urn:plant;s={name}"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, what=lambda: ""):
    """The condition's value, once it is true."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting: {what()}"
        time.sleep(0.02)
    return value


class PlantServer:
    """A tag is made by its first write. Each start shifts the namespace index."""

    def __init__(self, kind, folder, limit=0, **config):
        self.kind, self.folder, self.limit, self.port = kind, folder, limit, free_port()
        self.url = f"opc.tcp://127.0.0.1:{self.port}"
        self.config = config
        self.starts = 0
        self.process = None

    def launch(self):
        """Load the server, which does not listen until `start`."""
        config = {"port": self.port, "folder": str(self.folder), "user": USER, "password": PASSWORD}
        config |= {"limit": self.limit, "namespaces_before": self.starts, **self.config}
        self.starts += 1
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([*COMMANDS[self.kind], json.dumps(config)], **pipes)
        return self

    def start(self):
        self.ask("start")
        return self

    def write(self, values, at=None, status="Good", history=False):
        """Write the tags in this order with one source timestamp, which is returned."""
        at = round(time.time() if at is None else at, 3)
        shared = {"time": at, "status": status, "history": history}
        self.ask(
            "write",
            tags=[{"name": n, "value": v, "type": TYPES[type(v)], **shared} for n, v in values.items()],
        )
        return at

    def read(self, name):
        return self.ask("read", name=name)

    def ask(self, command, **arguments):
        print(json.dumps({"do": command, **arguments}), file=self.process.stdin, flush=True)
        for line in self.process.stdout:
            if line.startswith("="):
                return json.loads(line[1:])
        raise RuntimeError(f"The {self.kind} server ended. For node-opcua, run `npm ci` in {HERE / 'node'}.")

    def freeze(self):
        psutil.Process(self.process.pid).suspend()

    def thaw(self):
        psutil.Process(self.process.pid).resume()

    def kill(self):
        self.process.kill()
        self.process.communicate()


class Cable:
    """A TCP relay to a server, which can be stalled or pulled out while the server runs on."""

    def __init__(self, server):
        self.plugged, self._port, self._ends = True, server.port, []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"opc.tcp://127.0.0.1:{self._listener.getsockname()[1]}"
        self.carried, self.stalled = bytearray(), threading.Lock()
        threading.Thread(target=self._accept, daemon=True).start()

    def pull(self):
        self.plugged = False
        for end in self._ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._ends.append(self._listener)
        self.pull()
        for end in self._ends:
            end.close()

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                if not self.plugged:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self._port))
                self._ends += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                with self.stalled:
                    self.carried += data
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)
