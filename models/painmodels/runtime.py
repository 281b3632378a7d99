"""One network in ONNX Runtime."""

from collections.abc import Mapping, Sequence

import onnxruntime

from painmodels.arrays import Array

_ERRORS_ONLY = 3


class Session:
    """Each call runs on the calling thread alone, and any number of threads may call at once."""

    def __init__(self, graph: bytes, *providers: tuple[str, Mapping[str, str]]) -> None:
        """Runs on the CPU whatever these providers, each with its options, do not take."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _ERRORS_ONLY
        # With its fallback, a failing provider would give way to the CPU unnoticed.
        self._session = onnxruntime.InferenceSession(
            graph, options, [*providers, "CPUExecutionProvider"], enable_fallback=False
        )
        self._input = self._session.get_inputs()[0].name
        self.provider: str = self._session.get_providers()[0]

    def run(self, rows: Array) -> Sequence[Array]:
        """Returns each of the network's outputs for these rows."""
        outputs: list[Array] = self._session.run(None, {self._input: rows})
        return outputs
