"""Where sessions are stored, and how their record is read."""
