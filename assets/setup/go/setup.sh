share_downloads

# go_in DIR REQUIREMENTS ARGUMENT...
go_in() (
  cd "$1" 2>/dev/null && [ -f go.mod ] || exit 0
  export LOCKSTEP_GO_REQUIRE="$2" && shift 2
  go "$@"
)

# Downloads the modules that provide these imports. One that no required module provides is passed over, since Go
# would fetch the latest. OWN is a pattern of the module's packages whose imports are all required, or is empty.
# go_fetch STATE DIR REQUIREMENTS OWN IMPORT...
go_fetch() {
  state=$1 dir=$2 required=$3 own=$4 && shift 4
  [ "$state" = base ] || own=
  if graph=$(go_in "$dir" "$required" mod graph); then
    provided=$({ printf '%s\n' "$graph" && printf 'import %s\n' "$@"; } | awk '
      $1 != "import" { sub(/@.*/, "", $2); known[$2]; next }
      { for (name = $2; name != "" && !(name in known); ) if (!sub(/\/[^\/]*$/, "", name)) name = ""; if (name != "") print $2 }')
    list() { go_in "$dir" "$required" list -e -deps -f '{{with .Error}}{{.Err}}{{end}}' "$@"; }
    # `go list -e` ends well even when the proxy does not answer.
    if problems=$(list $provided fmt && list ${own:+-test "$own"} fmt); then
      printf '%s\n' "$problems" | grep -E 'dial tcp|proxyconnect|x509:|: 5[0-9][0-9] |i/o timeout|checksum mismatch' >&2 || return 0
      state=unreachable
    fi
  fi
  [ "$state" = mixed ] || { echo "could not download the modules of $dir" >&2 && return 1; }
  warn "$dir: its modules cannot be resolved when only some repositories are patched"
}

# Compiles packages and their tests into the cache. go_warm STATE DIR REQUIREMENTS PACKAGE...
go_warm() (
  state=$1 dir=$2 required=$3 && shift 3
  export GOPROXY=off GOSUMDB=off
  [ "$state" = mixed ] || go_in "$dir" "$required" list -e -export -deps -test "$@" >/dev/null 2>&1 || :
  # What every test is linked with, for packages whose first tests are the hidden ones.
  [ "$state" != base ] || go_in "$dir" "$required" list -e -export -deps testing/internal/testdeps >/dev/null 2>&1 || :
)
