# Lists what these packages and their tests import, which downloads it. With -export, that compiles it too.
# go_load DIR REQUIREMENTS ARGUMENT...
go_load() (
  cd "$1" 2>/dev/null && [ -f go.mod ] || exit 0
  export LOCKSTEP_GO_REQUIRE="$2" && shift 2
  go list -e -deps -f '{{with .Error}}{{.Err}}{{end}}' "$@"
)

# go_fetch STATE DIR REQUIREMENTS IMPORT...
go_fetch() {
  state=$1 dir=$2 required=$3 && shift 3
  if go_load "$dir" "$required" -test ./... >/dev/null && problems=$(go_load "$dir" "$required" "$@" fmt); then
    # `go list -e` ends well even when the proxy does not answer.
    printf '%s\n' "$problems" | grep -E 'dial tcp|proxyconnect|x509:|: 5[0-9][0-9] |i/o timeout|checksum mismatch' >&2 || return 0
  elif [ "$state" = mixed ]; then
    warn "$dir: its modules cannot be resolved when only some repositories are patched" && return
  fi
  echo "could not download the modules of $dir" >&2 && return 1
}

