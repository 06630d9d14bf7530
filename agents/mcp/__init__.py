"""Tools on a tenant's own MCP servers, reached over streamable HTTP."""
