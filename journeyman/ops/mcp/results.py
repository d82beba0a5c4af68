"""A result as MCP carries it."""

import json

from mcp import types
from pydantic import BaseModel


def structured(result: BaseModel) -> types.CallToolResult:
    """Return a result as structured content, and again as text for apps that show their model nothing else."""
    content = result.model_dump(mode="json", exclude_none=True)
    text = types.TextContent(text=json.dumps(content, ensure_ascii=False, separators=(",", ":")))
    failed = content.get("outcome") in ("refused", "unavailable")
    return types.CallToolResult(content=[text], structured_content=content, is_error=failed)
