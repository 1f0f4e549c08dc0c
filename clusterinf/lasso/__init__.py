"""Penalised fits on clusters."""
