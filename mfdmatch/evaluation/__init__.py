"""Measure a result against the truth."""
