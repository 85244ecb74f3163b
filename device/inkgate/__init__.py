"""Check a handwritten signature against a signer's references."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from inkgate.errors import InkgateError

# ONNX Runtime reads this on import. A biometric appliance makes no call of its own to the outside.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from inkgate.matching.verdict import Decision, Verdict
    from inkgate.verifier import Verifier

__version__ = "0.1.0"
__all__ = ["Decision", "InkgateError", "Verdict", "Verifier"]

_LAZY = {"Decision": "matching.verdict", "Verdict": "matching.verdict", "Verifier": "verifier"}


def __getattr__(name: str) -> object:
    """Load numpy, OpenCV and ONNX Runtime only when they are wanted: that takes seconds on a Pi."""
    if name not in _LAZY:
        raise AttributeError(f"module 'inkgate' has no attribute {name!r}")
    return getattr(import_module(f"inkgate.{_LAZY[name]}"), name)
