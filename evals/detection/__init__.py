"""How often the right skill is detected among a hundred, and what that adds to the prompt."""
