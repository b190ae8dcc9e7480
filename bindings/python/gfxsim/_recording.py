"""Traces, profiles and reports of the launches in a `with` block."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator

from ._library import Handle, call, options

open_recordings: list[Handle] = []


@contextlib.contextmanager
def record(
    *,
    trace: str | os.PathLike[str] | None = None,
    trace_only: str | Iterable[str] = (),
    profile: str | os.PathLike[str] | None = None,
    profile_wave: str | int | None = None,
    memory_latency: int | None = None,
    report: str | os.PathLike[str] | None = None,
    sarif: str | os.PathLike[str] | None = None,
) -> Iterator[None]:
    """Records every launch, on any thread, until the block ends in any way.

    `trace_only` has terms such as "workgroup=0". `profile` is a page if it ends in .html, and
    otherwise JSON. `profile_wave` is a wave of the first workgroup, or text such as "3,1:0".
    `report`, which can serve as a baseline, and `sarif` get what all the launches found.
    A block inside another takes over from it.
    """
    terms = trace_only if isinstance(trace_only, str) else ";".join(trace_only)
    how = options(
        trace=trace and os.fsdecode(trace),
        trace_only=terms or None,
        profile=profile and os.fsdecode(profile),
        profile_wave=profile_wave,
        memory_latency=memory_latency,
        report=report and os.fsdecode(report),
        sarif=sarif and os.fsdecode(sarif),
    )
    recording = Handle("create_recording", how)
    open_recordings.append(recording)
    try:
        yield
    finally:
        open_recordings.remove(recording)
        call("finish_recording", recording)
