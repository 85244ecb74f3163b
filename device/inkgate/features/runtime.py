"""Run an ONNX model on one thread."""

import onnxruntime

from inkgate.arrays import Floats, Integers


class OnnxModel:
    def __init__(self, model: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the models are too small to gain from more, and the camera needs a core
        options.log_severity_level = 3  # errors only
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]

    def __call__(self, *inputs: Floats | Integers) -> list[Floats]:
        return list(self._session.run(None, dict(zip(self._inputs, inputs, strict=True))))
