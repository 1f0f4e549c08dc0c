"""Tests, error bounds and resampling, on prepared designs."""
