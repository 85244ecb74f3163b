"""Export the voters to ONNX, and check that ONNX Runtime gives scikit-learn's answers."""

import warnings

import numpy as np

from inkgate.arrays import Floats
from inkgate.errors import BundleError
from inkgate.features.runtime import OnnxModel
from inkgate.matching.voters import VOTERS
from inkgate_lab.training.voters import Voters

with warnings.catch_warnings(action="ignore", category=UserWarning):  # it imports what scikit-learn 1.10 has retired
    from skl2onnx import to_onnx

OPSETS = {"": 17, "ai.onnx.ml": 3}
OPTIONS = {"knn": {"zipmap": False, "optim": "cdist"}, "svm": {"raw_scores": True}, "ensemble": {"zipmap": False}}
TOLERANCE = 1e-3
MOST_TIES = 0.02  # share of rows that may differ by more: float32 breaks a near tie another way
WORST_TIE = 0.1


def export_voters(voters: Voters, unseen: Floats) -> dict[str, bytes]:
    """As a bundle's files. `unseen` is evidence that the voters were not fitted on."""
    files = {}
    for voter in VOTERS:
        model = voters.models[voter]
        last = model[-1] if hasattr(model, "steps") else model
        exported = to_onnx(model, unseen[:1], target_opset=OPSETS, options={id(last): OPTIONS[voter]})
        files[f"{voter}.onnx"] = exported.SerializeToString()
        require_agreement(voter, OnnxModel(files[f"{voter}.onnx"])(unseen)[-1], voters.outputs(voter, unseen))
    return files


def require_agreement(name: str, exported: Floats, original: Floats) -> None:
    error = np.abs(exported[:, -1] - original[:, -1])
    if not (error.max() <= WORST_TIE and np.mean(error > TOLERANCE) <= MOST_TIES):
        raise BundleError(
            f"The {name} exported to ONNX differs from the original by up to {error.max():.3f}. "
            "Install the library versions that inkgate[lab] asks for."
        )
