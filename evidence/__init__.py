"""What the model is shown, and the record of it."""
