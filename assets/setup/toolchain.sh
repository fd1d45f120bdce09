mkdir -p "$WORKSPACE/.lockstep"
downloads=$(mktemp -d)
trap 'rm -rf "$downloads"' EXIT

warn() { echo "lockstep: warning: $*" >&2; }

# conda's own library, for an image that has no conda client. pip brings it, and apt brings pip.
get_rattler() {
  [ ! -d "$downloads/python/rattler" ] || return 0
  python=$(command -v python3) && "$python" -c 'import pip, sys; assert sys.version_info >= (3, 9)' 2>/dev/null || {
    apt-get update -qq && apt-get install -qq -y --no-install-recommends python3-pip >/dev/null || return 1
    python=/usr/bin/python3
  }
  echo "$python" >"$downloads/interpreter"
  "$python" -m pip install --quiet --no-cache-dir --only-binary :all: --target "$downloads/python" 'py-rattler>=0.20,<0.31'
}

conda_install() {
  prefix=$1 && shift
  for client in micromamba mamba conda; do
    command -v "$client" >/dev/null || continue
    CONDA_PKGS_DIRS="$downloads/packages" MAMBA_ROOT_PREFIX="$downloads/root" \
      "$client" create --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >/dev/null
    return
  done
  get_rattler && PYTHONPATH="$downloads/python" "$(cat "$downloads/interpreter")" -c '
import asyncio, os, sys, rattler
async def install(cache, prefix, *specs):
    gateway = rattler.Gateway(cache_dir=cache + "/index")
    records = await rattler.solve(["conda-forge"], specs, gateway=gateway, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, cache_dir=cache + "/packages", show_progress=False)
asyncio.run(install(*sys.argv[1:]))
os._exit(0)  # Its threads can crash an interpreter that shuts down in the usual way.
' "$downloads" "$prefix" "$@"
}

# install_toolchain NAME COMMAND CHOICE...
install_toolchain() {
  home="$WORKSPACE/.lockstep/toolchains/$1" program=$2 && shift 2
  for choice; do
    # shellcheck disable=SC2086 # A choice is a list of packages.
    if (set -f && conda_install "$home" $choice); then
      [ "$choice" = "$1" ] || warn "could not install $1, so $choice is used"
      hash -r
      return
    fi
    rm -rf "$home"
  done
  command -v "$program" >/dev/null || { echo "there is no $program here, and $1 could not be installed" >&2 && return 1; }
  warn "could not install $1, so $(command -v "$program") is used"
}
