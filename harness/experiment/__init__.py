"""Splits times schemes make cells: planning them, training them and turning them into results."""
