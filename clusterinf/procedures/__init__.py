"""The public analyses: each prepares its input, runs the inference and returns a result."""
