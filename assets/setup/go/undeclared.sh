# For repositories from before modules.

# go_declare DIR MODULE SIBLING... writes a go.mod where there is none.
go_declare() (
  [ ! -f "$1/go.mod" ] || exit 0
  mkdir -p "$1" && cd "$1" && printf 'module %s\n\ngo 1.16\n' "$2" >go.mod && shift 2
  for sibling; do
    major=$(echo "$sibling" | sed -n 's|.*[./]v\([0-9][0-9]*\)$|\1|p')
    echo "require $sibling v${major:-0}.0.0" >>go.mod
  done
)

# Prints the commit that the project pinned, or else the newest release of that day. go_version MODULE DAY PINS
go_version() (
  cd /
  pinned=$(echo "$3" | tr ' ' '\n' | grep -F "$1@" | head -n 1)
  [ -z "$pinned" ] || ! go list -m -f '{{.Version}}' "$pinned" 2>/dev/null || exit 0
  # Without -retracted, an old Go reads the newest go.mod, cannot, and lists nothing.
  releases=$(go list -e -m -retracted -versions -f '{{range .Versions}}{{println .}}{{end}}' "$1@latest") || exit
  releases=$(echo "$releases" | grep -v -- - | sed "s|^|$1@|" | grep '@v') || :
  # shellcheck disable=SC2086 # One word for each release.
  dated=$([ -z "$releases" ] || go list -e -m -f '{{if .Time}}{{.Time.Format "2006-01-02"}} {{.Version}}{{end}}' $releases)
  best=$(echo "$dated" | awk -v day="$2" 'NF && $1 <= day { best = $2 } END { print best }')
  if [ -z "$best" ]; then
    best=$(echo "$dated" | awk 'NF { print $2; exit }')
    best=${best:-$(go list -m -f '{{.Version}}' "$1@latest")}
    warn "$1 had no release at the time of the change, so $best is used"
  fi
  echo "$best"
)

# Requires the modules that these packages import, and in turn those that they do. go_pin DIR DAY PINS PACKAGE...
go_pin() (
  cd "$1" && day=$2 pins=$3 tried=' ' && shift 3
  # What a sibling's go.mod requires. Without it nothing can be listed.
  go mod download || exit
  for _ in 1 2 3 4 5 6 7 8; do
    missing=$(GOPROXY=off go list -e -deps -test -f '{{if and .Error (not .Module)}}{{.ImportPath}}{{end}}' "$@" 2>/dev/null |
      sed -nE 's#^(gopkg\.in/[^ ]*\.v[0-9]+|(github\.com|gitlab\.com|bitbucket\.org|golang\.org|honnef\.co)/[^/]+/[^/]+|[a-z][^/]*\.[^/]+/[^/]+).*#\1#p' | sort -u)
    before=$tried
    for module in $missing; do
      case $tried in *" $module "*) continue ;; esac
      tried="$tried$module "
      ! grep -qF "$module " "$WORKSPACE/.lockstep/go/modules" || continue
      version=$(go_version "$module" "$day" "$pins") || { warn "$module cannot be had from the proxy" && continue; }
      go mod edit -require="$module@$version"
      go mod download "$module" && go mod graph >/dev/null && continue
      warn "$module $version cannot be used"
      go mod edit -droprequire="$module"
    done
    [ "$tried" != "$before" ] || break
  done
)
