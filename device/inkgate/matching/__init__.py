"""Descriptors → comparison → three votes → verdict."""
