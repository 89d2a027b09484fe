# shellcheck shell=bash
# Shared by the scripts: installs what is missing, and builds. All of its output goes to stderr.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() { echo "linerate: $*" >&2; }

# Each need is "DEBIAN-PACKAGE:EVIDENCE", where the evidence is a header, a command or a path.
build_needs=(
  g++:c++ cmake:cmake ninja-build:ninja pkg-config:pkg-config
  libcli11-dev:CLI/CLI.hpp libfmt-dev:fmt/core.h nlohmann-json3-dev:nlohmann/json.hpp
  libhwloc-dev:hwloc.h libhwy-dev:hwy/highway.h
  libjs-chart.js:/usr/share/javascript/chart.js/chart.min.js
  opencl-clhpp-headers:CL/opencl.hpp ocl-icd-opencl-dev:CL/cl.h
)

# PoCL is the device on a machine that has no GPU, or no OpenCL driver for it.
if ! compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null ||
  ! [[ -e /dev/nvidiactl || -e /dev/dri || -e /dev/dxg ]]; then
  build_needs+=(pocl-opencl-icd:/etc/OpenCL/vendors/pocl.icd)
fi

is_debian() { [[ -e /etc/debian_version ]]; }

is_met() {
  local package=${1%%:*} evidence=${1#*:}
  if is_debian && [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]]; then
    return 0
  fi
  case $evidence in
    /*) [[ -e $evidence ]] ;;
    *.h | *.hpp) ! is_debian && echo "#include <$evidence>" | c++ -E -x c++ - &>/dev/null ;;
    *) command -v "$evidence" >/dev/null ;;
  esac
}

# install_missing NEED...
install_missing() {
  local need packages=() described=() as_root=()
  for need in "$@"; do
    if ! is_met "$need"; then
      packages+=("${need%%:*}")
      described+=("${need#*:} (Debian's ${need%%:*})")
    fi
  done
  ((${#packages[@]} > 0)) || return 0

  if ! is_debian; then
    say "install these with your package manager, and run this again:"
    printf '  %s\n' "${described[@]}" >&2
    exit 1
  fi
  say "installing ${packages[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2 || true # One stale source need not stop the install.
  if ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${packages[@]}" >&2; then
    say "could not install them; as root, run: apt-get install ${packages[*]}"
    exit 1
  fi
}

fail() {
  say "$*"
  exit 1
}

# Moves into a new folder, which is removed when the script ends.
enter_scratch() {
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  cd "$scratch" || exit
}

# build FOLDER TARGET [CMAKE-OPTION...]
build() {
  local folder=$1 target=$2
  shift 2
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$folder" "$@" >/dev/null
  cmake --build "$folder" --target "$target" --parallel "$(nproc)" >&2
}

# build_sanitized FOLDER SANITIZERS TARGET. With Clang, which has libFuzzer.
build_sanitized() {
  install_missing clang-22:clang++-22 libclang-rt-22-dev:/usr/lib/llvm-22/lib/clang/22/lib \
    llvm-22:llvm-symbolizer-22
  build "$1" "$3" "-DLINERATE_SANITIZE=$2" -DLINERATE_TESTS=ON -DLINERATE_CUDA=OFF \
    -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_BUILD_TYPE=None "-DCMAKE_CXX_FLAGS=-O1 -g1"
}

# build_checked TARGET. The tests under AddressSanitizer share this build with the fuzzers.
checked=$root/build-sanitized
build_checked() { build_sanitized "$checked" address,undefined,fuzzer-no-link "$1"; }
