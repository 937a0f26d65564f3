"""Tools that come from elsewhere: the user's Python functions, MCP servers and the files of skills."""
