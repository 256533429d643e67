#!/usr/bin/env bash
# links_test.sh LINKREC MATH_LIBRARY GATE_TEST: checks what the linker has put into two programs.
set -euo pipefail
export LC_ALL=C

# Prints the names of the functions that a file defines, leaving out inline ones.
functions() { nm --defined-only --demangle "$1" | sed -n 's/^[0-9a-f]* [Ti] //p' | sort -u; }

[[ -n $(functions "$1") && -n $(functions "$2") ]]
if comm -12 <(functions "$1") <(functions "$2") | grep .; then
  echo "linkrec links the functions above, which belong to core/math" >&2
  exit 1
fi

# This program has the gate and every handler.
if readelf --dynamic "$3" | grep -E 'NEEDED.*lib(grpc|gpr)'; then
  echo "the handlers link gRPC" >&2
  exit 1
fi
