"""Signers, their references, and the log of all that was done."""
