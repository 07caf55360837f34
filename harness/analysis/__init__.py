"""Differences, statistics, the published numbers and the verdicts."""
