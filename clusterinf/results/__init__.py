"""Immutable results, in the labels that the user gave."""
