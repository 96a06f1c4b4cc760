"""The link to a plant's OPC UA server."""
