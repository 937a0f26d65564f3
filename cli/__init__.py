"""The terminal: commands, chat and rendering."""
