"""Splits times schemes make cells: planning them, running them and keeping their results."""
