"""Handrail's selector beside native tool calling, on the Berkeley Function Calling Leaderboard's data."""
