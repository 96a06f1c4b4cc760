"""The kinds of live source that come with the product. Each loads its libraries when it is opened."""

from oss_desktop.sdk import Health, Lazy, SourceKind
from oss_desktop.sources.folder.options import FolderOptions
from oss_desktop.sources.opcua.options import OpcUaOptions

BUILT_IN: dict[str, SourceKind] = {
    "opcua": SourceKind(
        "opcua", "OPC UA server", OpcUaOptions, Lazy("oss_desktop.sources.opcua.source:OpcUaSource")
    ),
    "folder": SourceKind(
        "folder",
        "Watched folder",
        FolderOptions,
        Lazy("oss_desktop.sources.folder.source:FolderSource"),
        essential=False,
    ),
}


class Connecting(Health):
    """The health of a source whose first try at its link has neither worked nor failed yet."""
