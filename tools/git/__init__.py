"""Reading a git repository: its files, its changes and its history."""
