"""Run, check and decode AMD GPU code on a CPU."""

import importlib
from typing import TYPE_CHECKING

from . import _library
from ._arguments import Local
from ._device import Buffer, Device
from ._host import strided
from ._isa import Instruction, Target, decode, target, targets
from ._library import Error, InputError
from ._module import Kernel, Module, Parameter, load, load_assembly
from ._recording import record
from ._reports import Branch, Diagnostic, Expansion, Fault, FindingWarning, Place, Report
from ._wave import Registers, Wave

__all__ = [
    "Branch", "Buffer", "Device", "Diagnostic", "Error", "Expansion", "Fault", "FindingWarning",
    "InputError", "Instruction", "Kernel", "Local", "Module", "Parameter", "Place", "Registers",
    "Report", "Target", "Wave", "decode", "load", "load_assembly", "record", "strided", "target",
    "targets",
]

# Tracebacks and pickles then hold public names.
for _kind in Error, Fault, FindingWarning, InputError, Branch, Diagnostic, Expansion, Place, Report:
    _kind.__module__ = __name__

if TYPE_CHECKING:
    from . import triton as triton  # noqa: F401

    __version__: str
else:

    def __getattr__(name: str) -> object:
        """Neither Triton nor the native library is loaded until it is needed."""
        if name == "triton":
            return importlib.import_module(".triton", __name__)
        if name == "__version__":
            return _library.version()
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
