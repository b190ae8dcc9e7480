"""A driver for Triton. After `use("gfx942")`, `kernel[grid](...)` runs on gfxsim."""

from __future__ import annotations

import functools
import math
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import triton  # type: ignore
from triton.backends.amd.compiler import HIPBackend  # type: ignore
from triton.backends.amd.driver import ty_to_cpp  # type: ignore
from triton.backends.compiler import GPUTarget  # type: ignore
from triton.backends.driver import DriverBase  # type: ignore
from triton.runtime import _allocation  # type: ignore

from . import _isa
from ._device import Device
from ._host import strided
from ._library import options
from ._module import Checks, Kernel, load
from ._reports import Diagnostic, Path, Report, Rules, conclude, report_options
from ._triton_arguments import Tensor, adapt, flatten, tensor

__all__ = ["Driver", "Tensor", "tensor", "use"]

_CLOCK_KHZ = 1_000_000


class Driver(DriverBase):  # type: ignore[misc]
    """What `use` gives. As a context manager, it puts back the driver that it replaced."""

    def __init__(self, target: str, warn: bool, run_options: Mapping[str, object]) -> None:
        self.target = _isa.target(target)
        self.device = _device_for(self.target.name)
        self.findings: list[Diagnostic] = []  # of every launch
        self.report: Report | None = None  # of the latest one
        self._warn = warn
        self._run_options = run_options
        self._cycles = 0
        self._replaced = triton.runtime.driver._active

    def __enter__(self) -> Driver:
        return self

    def __exit__(self, *exception: object) -> None:
        triton.runtime.driver.set_active(self._replaced)

    # The rest is what Triton asks of a driver.

    @classmethod
    def is_active(cls) -> bool:
        return isinstance(triton.runtime.driver._active, cls)

    @property
    def utils(self) -> Driver:
        return self

    def get_current_target(self) -> Any:
        return GPUTarget("hip", self.target.name, self.target.wave_size)

    def get_current_device(self) -> str:
        """Triton keeps compiled kernels by device, so each target is one."""
        return self.target.name

    def get_current_stream(self, device: object = None) -> int:
        return 0

    def get_active_torch_device(self) -> Any:
        import torch  # type: ignore

        return torch.device("cpu")

    def get_device_properties(self, device: object = None) -> dict[str, Any]:
        """Those that size a grid are small, so that a persistent kernel has few workgroups."""
        return {
            "arch": self.target.name, "warpSize": self.target.wave_size,
            "max_shared_mem": self.target.lds_bytes, "max_num_regs": 65536,
            "multiprocessor_count": 8, "max_threads_per_sm": 2048,
            "sm_clock_rate": _CLOCK_KHZ, "mem_clock_rate": _CLOCK_KHZ, "mem_bus_width": 1024,
        }

    def map_python_to_cpp_type(self, ty: str) -> str:
        return str(ty_to_cpp(ty))

    def set_printf_fifo_size(self, size: int) -> None:
        """A kernel's output has no limit here."""

    def load_binary(
        self, name: str, code: bytes, shared: int, device: object
    ) -> tuple[object, Kernel, int, int, int]:
        kernel = load(code, name=name, device=self.device).kernel(name)
        return kernel.module, kernel, kernel.vgprs, kernel.scratch_bytes // 4, kernel.max_block_size

    @staticmethod
    def launcher_cls(source: Any, metadata: Any) -> Callable[..., None]:
        if any(getattr(metadata, "tensordesc_meta", None) or ()):
            raise NotImplementedError("a tensor descriptor that the host builds for gfx1250's TDM")
        return functools.partial(_launch, _parameters_of(source), metadata)

    def get_benchmarker(self) -> Callable[..., object]:
        """For the autotuner: one run, in milliseconds of issue clock, so its choice repeats."""

        def benchmark(run: Callable[[], object], quantiles: Any = None, **_: object) -> object:
            start = self._cycles
            run()
            milliseconds = (self._cycles - start) / _CLOCK_KHZ
            return [milliseconds] * len(quantiles) if quantiles else milliseconds

        return benchmark

    def get_device_interface(self) -> type[_HostTiming]:
        return _HostTiming

    def get_empty_cache_for_benchmark(self) -> None:
        """There is no cache."""

    def clear_cache(self, cache: None) -> None:
        """Likewise."""


class _HostTiming:
    """The part of torch.cuda that triton.testing uses. Its events time the simulation."""

    @staticmethod
    def current_device() -> object:
        return triton.runtime.driver.active.get_current_device()

    @staticmethod
    def synchronize() -> None:
        """A launch has ended when it returns."""

    class Event:
        def __init__(self, enable_timing: bool = True) -> None:
            self._seconds = math.nan

        def record(self) -> None:
            self._seconds = time.perf_counter()

        def elapsed_time(self, end: _HostTiming.Event) -> float:
            return (end._seconds - self._seconds) * 1e3


def _parameters_of(source: Any) -> list[tuple[int, str, object]]:
    """The number, name and type of each. A source that is IR has only numbers for names."""
    names = getattr(getattr(source, "fn", None), "arg_names", [])
    return [
        (names.index(name) if name in names else i, str(name), signature)
        for i, (name, signature) in enumerate(source.signature.items())
    ]


def _scratch(metadata: Any, workgroups: int) -> list[tuple[str, object]]:
    """The two pointers that follow a kernel's own arguments."""
    own = workgroups * getattr(metadata, "global_scratch_size", 0)
    profile = workgroups * metadata.profile_scratch_size
    allocate = _allocation._profile_allocator.get()
    alignment = metadata.profile_scratch_align
    return [
        ("global_scratch", np.zeros(own, np.uint8) if own else None),
        ("profile_scratch", strided(allocate(profile, alignment, 0)) if profile else None),
    ]


def _launch(
    parameters: Sequence[tuple[int, str, object]], metadata: Any, x: int, y: int, z: int,
    stream: int, kernel: Kernel, packed_metadata: object, launch_metadata: object, enter_hook: Any,
    exit_hook: Any, *values: object,
) -> None:
    driver: Driver = triton.runtime.driver.active
    if len(values) != len(parameters):
        raise TypeError(f"{kernel.name} takes {len(parameters)} arguments, not {len(values)}")
    if enter_hook is not None:
        enter_hook(launch_metadata)
    grid = int(x) * metadata.num_ctas, int(y), int(z)
    if 0 not in grid:
        own = [pair for known, value in zip(parameters, values) for pair in flatten(*known, value)]
        labels, arguments = zip(*own, *_scratch(metadata, math.prod(grid)))
        how = options(dynamic_lds=metadata.shared, exact_loads=True, labels=";".join(labels),
                      **driver._run_options)
        report = kernel._run(arguments, grid, metadata.num_warps * kernel.wave_size, how)
        driver.report = report
        driver.findings += report.findings
        driver._cycles += report.issue_cycles
        conclude(report, warn=driver._warn)
    if exit_hook is not None:
        exit_hook(launch_metadata)


@functools.cache
def _device_for(target: str) -> Device:
    return Device()


def _adapting(run: Callable[..., object]) -> Callable[..., object]:
    @functools.wraps(run)
    def adapted(self: object, /, *arguments: object, **keywords: object) -> object:
        if Driver.is_active():
            arguments = adapt(arguments)
            keywords = {name: adapt(value) for name, value in keywords.items()}
        return run(self, *arguments, **keywords)

    return adapted


@functools.cache
def _teach_triton_numpy() -> None:
    """Triton has no hook for either. Under another driver they do as before."""
    for launcher in triton.JITFunction, triton.runtime.Autotuner, triton.runtime.Heuristics:
        launcher.run = _adapting(launcher.run)

    original = HIPBackend.is_within_2gb

    def is_within_2gb(value: Any) -> bool:
        """Triton's imports PyTorch, and leaves other tensors without buffer instructions."""
        if not Driver.is_active():
            return bool(original(value))
        if hasattr(value, "ptr_range"):
            return bool(value.ptr_range() < 1 << 31)
        if hasattr(value, "untyped_storage"):
            return bool(value.untyped_storage().size() < 1 << 31)
        if not isinstance(value, np.ndarray):
            return False
        memory = strided(value)
        return memory.offset == 0 and memory.size < 1 << 31  # a buffer's offsets are unsigned

    HIPBackend.is_within_2gb = staticmethod(is_within_2gb)


def use(
    target: str,
    *,
    checks: Checks | None = None,
    warn: bool = True,
    engine: str | None = None,
    threads: int | None = None,
    max_instructions: int | None = None,
    keep_going: bool = False,
    strict: bool = False,
    ignore: Rules = (),
    baseline: Path | None = None,
    detail: bool = False,
) -> Driver:
    """Makes Triton compile for `target` and run on gfxsim. The options are a launch's."""
    if checks is not None and not isinstance(checks, str):
        checks = tuple(checks)
    how = dict(check=checks, engine=engine, threads=threads, max_instructions=max_instructions,
               keep_going=keep_going)
    driver = Driver(target, warn, {**how, **report_options(strict, ignore, baseline, detail)})
    _teach_triton_numpy()
    triton.runtime.driver.set_active(driver)
    return driver
