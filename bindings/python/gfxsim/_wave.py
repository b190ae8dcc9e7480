"""A single wave, for trying what instructions do."""

from __future__ import annotations

import ctypes
from ctypes import c_size_t, c_uint64, c_void_p
from typing import TYPE_CHECKING, Any

import numpy as np

from ._device import Device
from ._isa import Words, bytes_of
from ._library import Error, Handle, InputError, call, fetch, options, text, unsigned
from ._module import Checks, load, load_assembly
from ._reports import Diagnostic, Rules, conclude, report_from, report_options

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


class Registers:
    """A wave's registers of one kind, indexed as NumPy does. A vector register is a row of lanes.

    They read as uint32, and take the bits of integers and floats. `u32`, `i32` and `f32` are
    views of them all. A row is a view too, so it changes as the wave runs.
    """

    def __init__(self, words: NDArray[np.uint32]) -> None:
        self.u32 = words
        self.i32 = words.view(np.int32)
        self.f32 = words.view(np.float32)

    def __len__(self) -> int:
        return len(self.u32)

    def __getitem__(self, index: Any) -> Any:
        return self.u32[index]

    def __setitem__(self, index: Any, values: ArrayLike) -> None:
        array = np.asarray(values)
        if array.dtype == np.float16:
            self.u32[index] = array.view(np.uint16)
        elif array.dtype.kind == "f":
            self.f32[index] = array
        elif array.dtype.kind in "biu" and np.all((array >= -(1 << 31)) & (array < 1 << 32)):
            self.u32[index] = array.astype(np.uint32)
        else:
            raise InputError(f"{values!r} does not fit in 32-bit registers")


class _Counter:
    """A number that the library knows by the attribute's name."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name.lstrip("_")

    def __get__(self, wave: Wave, owner: type | None = None) -> int:
        if wave is None:  # as when help() looks at the class
            return self
        return int(fetch(c_uint64, "wave_get", wave._handle, text(self._name)).value)


class _Register(_Counter):
    def __set__(self, wave: Wave, value: int) -> None:
        call("wave_set", wave._handle, text(self._name), unsigned(value, self._name))


class Wave:
    """A wave at the start of some assembly text or instruction words.

    Every lane is active, v0 holds its number, and the other registers are zero. The wave ends at
    `s_endpgm` or at the end of the code.
    """

    __slots__ = "device", "size", "v", "a", "s", "lds", "findings", "cautions", "_handle"

    exec = _Register()
    vcc = _Register()
    scc = _Register()
    m0 = _Register()
    mode = _Register()
    pc = _Register()  # in bytes from the start
    clock = _Counter()
    instructions = _Counter()
    _ended = _Counter()

    def __init__(
        self,
        target: str,
        code: str | Words,
        *,
        wave_size: int | None = None,
        checks: Checks | None = None,
        strict: bool = False,
        ignore: Rules = (),
        device: Device | None = None,
    ) -> None:
        if isinstance(code, str):
            module = load_assembly(code, target, wave_size=wave_size, device=device)
        else:
            module = load(bytes_of(code), target, wave_size=wave_size, raw=True, device=device)
        how = options(check=checks, **report_options(strict, ignore))
        self._handle = Handle("create_wave", module._handle, how, keep=module)
        self.device = module.device
        self.size = module.kernel().wave_size
        self.v = Registers(self._storage("vgprs").view(np.uint32).reshape(-1, self.size))
        self.a = Registers(self._storage("agprs").view(np.uint32).reshape(-1, self.size))
        self.s = Registers(self._storage("sgprs").view(np.uint32))
        self.lds = self._storage("lds")
        self.findings: tuple[Diagnostic, ...] = ()
        self.cautions: tuple[Diagnostic, ...] = ()

    def _storage(self, name: str) -> NDArray[np.uint8]:
        start = c_void_p()
        size = fetch(c_size_t, "wave_storage", self._handle, text(name), ctypes.byref(start))
        memory = (ctypes.c_uint8 * size.value).from_address(start.value or 0)
        memory.owner = self._handle  # so a view keeps the wave alive
        return np.frombuffer(memory, np.uint8)

    @property
    def ended(self) -> bool:
        return self._ended != 0

    def step(self, count: int = 1) -> None:
        """Runs so many instructions, or fewer if the wave ends. After a Fault, `pc` is at fault."""
        between_signals = 1 << 18
        left = unsigned(count, "a count")
        while left > 0 and not self.ended:
            report = report_from("wave_step", self._handle, min(left, between_signals))
            self.findings, self.cautions = report.findings, report.cautions
            conclude(report, warn=False)
            left -= between_signals

    def run(self, max_instructions: int = 10_000_000) -> None:
        """Runs to the end. Raises Error if so many instructions do not reach it."""
        self.step(max_instructions)
        if not self.ended:
            raise Error(f"the wave has not ended after {max_instructions} more instructions")
