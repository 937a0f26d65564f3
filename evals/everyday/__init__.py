"""Questions as developers ask them, whose answers are read and graded instead of matched."""
