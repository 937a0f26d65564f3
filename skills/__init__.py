"""The skill loader, detection and the built-in skills."""
