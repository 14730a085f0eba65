"""OpenVINO, imported so that it sends nothing. No other module may import it directly."""

import sys

# Importing openvino reports a usage event through this package. When the package cannot be
# imported, openvino uses a silent stub; a None entry in sys.modules makes the import fail.
_TELEMETRY = "openvino_telemetry"
_already_imported = sys.modules.get(_TELEMETRY)
sys.modules[_TELEMETRY] = None  # type: ignore[assignment]
try:
    import openvino as ov
    import openvino.opset13 as ops
finally:
    del sys.modules[_TELEMETRY]
    if _already_imported is not None:
        sys.modules[_TELEMETRY] = _already_imported

__all__ = ["ops", "ov"]
