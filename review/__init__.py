"""Ralph's checks of a draft."""
