"""Hierarchies and partitions of the predictors."""
