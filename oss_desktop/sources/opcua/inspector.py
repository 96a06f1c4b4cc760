"""Looks at a server for the set-up page. Each call blocks, so make it off the GUI thread."""

import asyncio
import threading
import time
from collections.abc import Callable, Coroutine, Sequence
from contextlib import AsyncExitStack
from typing import Any, NamedTuple

from asyncua import ua

from oss_desktop.sdk import Refusal
from oss_desktop.sources.cleaning.changes import Change
from oss_desktop.sources.opcua.connecting import Target, connected
from oss_desktop.sources.opcua.notifications import raw_of
from oss_desktop.sources.opcua.problems import explain, tag_fault
from oss_desktop.sources.opcua.session import Session

type Request[T] = Callable[[Session, Any], Coroutine[Any, Any, T]]
ROOT = f"i={ua.ObjectIds.ObjectsFolder}"
MOST_CHILDREN = 5_000
LONGEST_S = 60.0


class Child(NamedTuple):
    name: str
    node: str
    is_variable: bool


class Present(NamedTuple):
    """A node's value of now. `fault` ends a sentence about the tag."""

    change: Change
    fault: str


class Inspector:
    """It connects on first use, and again after a failure. It never writes."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self._session: Session | None = None
        self._stack = AsyncExitStack()
        self._turn = asyncio.Lock()
        self._loop = asyncio.new_event_loop()
        self._closed = False
        threading.Thread(target=self._run, name="opcua inspector", daemon=True).start()

    def children(self, node: str = ROOT) -> list[Child]:
        return self._call(_children, node)

    def values(self, nodes: Sequence[str]) -> dict[str, Present]:
        return self._call(_values, nodes)

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            asyncio.run_coroutine_threadsafe(self._stop(), self._loop)

    def _run(self) -> None:
        self._loop.run_forever()
        self._loop.close()

    def _call[T](self, request: Request[T], argument: Any) -> T:
        try:
            if self._closed:
                raise ConnectionError
            return asyncio.run_coroutine_threadsafe(self._ask(request, argument), self._loop).result(
                LONGEST_S
            )
        except Refusal:
            raise
        except Exception as error:
            raise Refusal(explain(error, self.target.access.url, self.target.home)) from None

    async def _ask[T](self, request: Request[T], argument: Any) -> T:
        async with self._turn:
            try:
                self._session = self._session or await self._stack.enter_async_context(connected(self.target))
                return await request(self._session, argument)
            except Exception:
                self._session = None
                await self._stack.aclose()
                raise

    async def _stop(self) -> None:
        async with self._turn:
            await self._stack.aclose()
        await asyncio.sleep(0)  # lets the socket close
        self._loop.stop()


async def _children(session: Session, node: str) -> list[Child]:
    await session.read_namespaces()
    wanted = ua.BrowseDescription(
        NodeId=session.node_id(node),
        BrowseDirection=ua.BrowseDirection.Forward,
        ReferenceTypeId=ua.NodeId(ua.ObjectIds.HierarchicalReferences),
        IncludeSubtypes=True,
        NodeClassMask=ua.NodeClass.Object | ua.NodeClass.Variable,
        ResultMask=ua.BrowseResultMask.All,
    )
    parameters = ua.BrowseParameters(NodesToBrowse=[wanted])
    parameters.View.Timestamp = ua.get_win_epoch()
    (result,) = await session.service.browse(parameters)
    references = list(result.References or ())
    while result.ContinuationPoint:
        enough = len(references) >= MOST_CHILDREN
        (result,) = await session.service.browse_next(
            ua.BrowseNextParameters(enough, [result.ContinuationPoint])
        )
        references += result.References or ()
        if enough:
            break
    children = {
        Child(
            r.DisplayName.Text or r.BrowseName.Name,
            session.node_name(r.NodeId),
            r.NodeClass == ua.NodeClass.Variable,
        )
        for r in references[:MOST_CHILDREN]
    }
    return sorted(children, key=lambda child: (child.is_variable, child.name.casefold()))


async def _values(session: Session, nodes: Sequence[str]) -> dict[str, Present]:
    await session.read_namespaces()
    found, now = await session.read([session.node_id(node) for node in nodes]), time.time()
    raws = zip(nodes, map(raw_of, found), strict=True)
    return {node: Present(session.change(node, raw, now), tag_fault(raw[2])) for node, raw in raws}
