# compile MODULE OUTPUT PACKAGE... In one cell a package may not be there yet, or be there no longer.
# shellcheck disable=SC2034,SC2086 # The build reads $failed, and $packages is a list.
failed=0
compile() {
  cd "$WORKSPACE/$1" 2>/dev/null && [ -f go.mod ] || return 0
  output=$2 && shift 2
  case $(go env GOVERSION) in go1.16*) unparsed= ;; *) unparsed=.InvalidGoFiles ;; esac
  packages=$(go list -e -f "{{if or .GoFiles .CgoFiles $unparsed}}{{.ImportPath}}{{end}}" "$@") &&
    { [ -z "$packages" ] || go build -o "$output" $packages; } || failed=1
}
