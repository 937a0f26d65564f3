"""Speed, size and endurance, measured with no real model."""
