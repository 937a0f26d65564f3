"""Running commands, and the sandbox."""
