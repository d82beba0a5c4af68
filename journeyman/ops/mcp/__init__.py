"""The MCP server, through which people's own AI apps share the memory. Start with `tools.py`."""
