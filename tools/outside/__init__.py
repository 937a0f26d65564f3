"""Tools from the user's folder, packages and MCP servers."""
