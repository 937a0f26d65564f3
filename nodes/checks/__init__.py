"""Ralph's checks in code."""
