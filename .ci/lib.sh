# Shared by the steps in setup/, each of which does nothing when its work is already done.

CI_TOOLS=${CI_TOOLS:-/var/tmp/lockstep-ci}
mkdir -p "$CI_TOOLS"

apt_install() {
  local missing=() package
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# conda_install NAME PACKAGE...: installs conda-forge's builds in a folder of their own, and adds it to PATH, last.
conda_install() {
  local prefix=$CI_TOOLS/$1
  shift
  if [ ! -f "$prefix/.complete" ]; then
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >/dev/null
    touch "$prefix/.complete"
  fi
  export PATH=$PATH:$prefix/bin
}
