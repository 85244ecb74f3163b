"""The `inkgate` command. Commands import numpy, OpenCV and ONNX Runtime only when they run."""
