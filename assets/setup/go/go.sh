#!/bin/sh
# `go`, with each module of the workspace in place of its releases. It works on a copy of go.mod and go.sum.
tools=$(cd "$(dirname "$0")/.." && pwd)
workspace=${tools%/.lockstep/go}
go=$(cat "$tools/real")
unset GOROOT
if [ -z "$CGO_ENABLED" ]; then
  if command -v cc >/dev/null; then export CGO_ENABLED=1 CC="${CC:-cc}" CXX="${CXX:-c++}"; else export CGO_ENABLED=0; fi
fi
case "$1 $2" in
  'mod download' | 'mod graph' | 'mod why') ;;
  *) case $1 in build | test | run | vet | list | install | generate | doc | tool | fmt) ;; *) exec "$go" "$@" ;; esac ;;
esac

root=$PWD
while [ -n "$root" ] && [ ! -f "$root/go.mod" ]; do root=${root%/*}; done
case $root in "$workspace"/*) ;; *) exec "$go" "$@" ;; esac

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
trap 'exit 130' INT TERM
cp "$root/go.mod" "$copy/go.mod"
[ ! -f "$root/go.sum" ] || cp "$root/go.sum" "$copy/go.sum"
for required in $LOCKSTEP_GO_REQUIRE; do printf '\nrequire %s %s\n' "${required%@*}" "${required#*@}" >>"$copy/go.mod"; done
(
  set --
  while read -r module dir; do set -- "$@" "-replace=$module=$workspace/$dir"; done <"$tools/modules"
  "$go" mod edit "$@" "$copy/go.mod"
) || exit
GOFLAGS="$GOFLAGS -mod=mod -modfile=$copy/go.mod" "$go" "$@"
