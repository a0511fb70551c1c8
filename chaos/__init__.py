"""Seeded fault runs: `make chaos`."""
