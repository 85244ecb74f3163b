"""The model file: write, check, load."""
