#!/bin/sh
# Starts linerate from an unpacked tarball. The system's OpenCL loader knows best where its drivers
# are, so the one in the tarball serves only where the tool does not start without it.
root=$(dirname "$(readlink -f "$0")")/..
export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$root/lib/linerate"
if ! "$root/libexec/linerate" --version >/dev/null 2>&1; then
  LD_LIBRARY_PATH="$LD_LIBRARY_PATH:$root/lib/linerate/opencl"
fi
exec "$root/libexec/linerate" "$@"
