"""Runs a bundle of models on pictures, with numpy, OpenCV and ONNX Runtime and without torch."""

import os

# ONNX Runtime's official builds report to Microsoft unless this is set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
