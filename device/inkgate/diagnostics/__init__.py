"""Measure this device."""
