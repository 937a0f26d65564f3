"""How many secrets masking hides, how much else it hides, and what it costs."""
