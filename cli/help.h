#pragma once

/// What `--help` prints below each command's options.
namespace gfxsim::cli::help {

inline constexpr const char* kProgram = R"(Examples:
  gfxsim info saxpy.hsaco
  gfxsim run saxpy.hsaco --grid 4 --block 256 \
      --arg u32:1000 --arg f32:2.5 --arg in:x.npy --arg inout:y.npy:result.npy

Exit status:
  0  finished, nothing found
  1  finished, and a check found something
  2  bad usage or bad input; no output file is touched
  3  the kernel faulted; no buffer is written

`gfxsim COMMAND --help` describes a command.)";

inline constexpr const char* kRun = R"(SPEC is one of:
  TYPE:VALUE[,VALUE...]  by value: i32:-5, u64:0x10, f32:1,2,3,4
                         TYPE is i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 f64
  bytes:HEX              by value, in memory order: bytes:0a0b0c0d
  in:PATH                a buffer filled from PATH
  out:PATH:TYPE:COUNT    a buffer of COUNT zeros, saved to PATH
  inout:PATH:OUTPATH     a buffer filled from PATH, saved to OUTPATH
  alias:N[+BYTES]        a pointer into the buffer of argument N, counted from 0
  local:BYTES            an OpenCL local pointer
  null                   a null pointer
A path that ends in .npy is a NumPy array. Any other is raw bytes.

Examples:
  gfxsim run saxpy.hsaco --grid 4 --block 256 \
      --arg u32:1000 --arg f32:2.5 --arg in:x.npy --arg inout:y.npy:result.npy
  gfxsim run image.hsaco --kernel blur --global 640,480 --block 16,16 \
      --arg in:photo.npy --arg out:blurred.npy:u8:307200 --report report.json

`gfxsim info FILE` prints a command line to start from.)";

inline constexpr const char* kInfo = R"(Examples:
  gfxsim info saxpy.hsaco
  gfxsim info saxpy.hsaco --json)";

}  // namespace gfxsim::cli::help
