"""Seeded generators of linkage datasets, and a loader for public ones."""
