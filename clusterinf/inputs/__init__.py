"""The door: what users pass is checked once and becomes one prepared design."""
