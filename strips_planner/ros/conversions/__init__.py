"""Between the model's values and messages."""
