"""Ink → descriptor."""
