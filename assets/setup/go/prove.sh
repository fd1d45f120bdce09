# go_prove DIR MODULE CHECKOUT
go_prove() (
  cd "$1" && found=$(go list -m -f '{{.Dir}}' "$2")
  [ "$found" = "$WORKSPACE/$3" ] || { echo "$1 loads $2 from '$found', not from the checkout $3" >&2 && exit 1; }
)

# Fails if the cache holds the source of a module of the workspace, and ends the downloading.
go_seal() {
  while read -r module _; do
    escaped=$(printf %s "$module" | sed 's/[A-Z]/!&/g' | tr '[:upper:]' '[:lower:]')
    for copy in "$GOMODCACHE/$escaped"@* "$GOMODCACHE/cache/download/$escaped/@v/"*.zip; do
      [ ! -e "$copy" ] || { echo "a released copy of $module was downloaded: $copy" >&2 && return 1; }
    done
  done <"$WORKSPACE/.lockstep/go/modules"
  printf 'GOPROXY=off\nGOSUMDB=off\n' >"$GOENV"
}
