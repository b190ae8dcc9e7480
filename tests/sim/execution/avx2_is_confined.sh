#!/usr/bin/env bash
# Fails if a function outside the avx2 namespace has a VEX instruction, which would crash a host
# without AVX. The linker can cause that by choosing the wrong copy of an inline function.
set -euo pipefail

llvm-objdump-22 --disassemble --no-show-raw-insn --no-leading-addr "$1" | awk '
  /^<.*>:$/ { name = $0; if (name ~ /4avx2/) ++confined }
  $1 ~ /^(v[a-z0-9]+|shlx.|shrx.|sarx.|andn[lq]|rorx.)$/ && name !~ /4avx2/ && !seen[name]++ {
    print name " has " $1
    failed = 1
  }
  END { exit failed || confined == 0 }'
