# shellcheck shell=bash
# Shared by the scripts in this folder. Everything here writes to standard error only.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)

# install_packages PURPOSE...: installs what packages.txt lists for them and is missing.
install_packages() {
  local purpose names name wanted=() missing=() as_root=() installed
  while read -r purpose names; do
    if [[ " $* " == *" $purpose "* ]]; then
      for name in $names; do wanted+=("$name"); done
    fi
  done <"$root/scripts/packages.txt"

  if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    [[ -f $root/build/build.ninja ]] ||
      echo "This is not Debian. Install your system's equivalents of: ${wanted[*]}" >&2
    return
  fi
  # Provides counts too: pkgconf, for one, stands in for pkg-config.
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' |
    sed -n 's/^installed//p' | tr ',\n' '  ')
  for name in "${wanted[@]}"; do
    [[ "$installed " == *" $name "* ]] || missing+=("$name")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID == 0)); then
    echo "Installing with apt-get: ${missing[*]}" >&2
  elif command -v sudo >/dev/null; then
    echo "Installing with apt-get, through sudo: ${missing[*]}" >&2
    as_root=(sudo)
  else
    echo "Packages are missing. As root, run: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  "${as_root[@]}" apt-get update -qq >&2 </dev/null
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# fail MESSAGE: ends the script with status 1.
fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# conda_environment FOLDER PACKAGE...: installs those of conda-forge there, unless that is done.
conda_environment() {
  local folder=$1 conda
  shift
  [[ $(cat "$folder/asked-for" 2>/dev/null) != "$*" ]] || return 0
  conda=$(type -P micromamba mamba conda | head -n 1) || true
  [[ -n $conda ]] || fail "install micromamba, mamba or conda, to get from conda-forge: $*"
  echo "Installing from conda-forge: $*" >&2
  rm -rf "$folder"
  "$conda" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@" >&2
  echo "$*" >"$folder/asked-for"
}

# configure PRESET FOLDER NAME=VALUE...: runs CMake unless FOLDER is already set up that way.
configure() {
  local preset=$1 folder=$2 setting stale=0
  shift 2
  [[ -f $folder/build.ninja ]] || stale=1
  for setting in "$@"; do
    grep -qsx "${setting%%=*}:BOOL=${setting#*=}" "$folder/CMakeCache.txt" || stale=1
  done
  ((stale == 0)) ||
    cmake -S "$root" -B "$folder" --preset "$preset" --log-level=WARNING "${@/#/-D}" >&2 </dev/null
}

# build FOLDER [TARGET]: says nothing when there is nothing to do.
build() {
  ninja -C "$1" -n "${2:-all}" </dev/null | grep -q 'no work to do' ||
    NINJA_STATUS='[%f/%t, %e s] ' ninja -C "$1" -j "$(nproc)" "${2:-all}" >&2 </dev/null
}
