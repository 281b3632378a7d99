"""Runs a bundle with numpy, OpenCV and ONNX Runtime. Nothing here imports torch."""
