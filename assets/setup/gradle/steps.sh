# gradle_in REPOSITORY TASK MODULE... runs one task of those modules, which are folders from $WORKSPACE.
gradle_in() (
  cd "$WORKSPACE/$1" && export LOCKSTEP_GRADLE_TASK="$2" && shift 2
  LOCKSTEP_GRADLE_MODULES=$(printf '%s\n' "$@") gradle --continue :lockstep
)

# gradle_agent FOLDER compiles the Lingering.java that is there.
gradle_agent() (
  cd "$1" && echo 'Premain-Class: Lingering' >manifest
  javac -J-XX:TieredStopAtLevel=1 Lingering.java && jar cfm "$WORKSPACE/.lockstep/gradle/lingering.jar" manifest Lingering.class
)

# Downloads what the modules need, and compiles them. gradle_fetch STATE REPOSITORY MODULE...
gradle_fetch() (
  state=$1 repository=$2 && shift 2
  export LOCKSTEP_GRADLE_ONLINE=1
  log=$(mktemp) plain=$WORKSPACE/.lockstep/gradle/plain/$repository
  fetch() {
    gradle_in "$repository" lockstepFetch "$@" >"$log" 2>&1
    grep -q '^lockstep: fetched' "$log" && ! grep -q '^lockstep: missing' "$log"
  }
  fetch "$@" && exit
  if [ ! -f "$plain/chosen" ] && grep -qE 'Plugin \[id: .* was not found|Could not resolve all .*:classpath' "$log"; then
    cause=$(grep -m 1 -E 'Plugin \[id: |Could not (resolve|find) [^ ]*:' "$log" | cut -c 1-200)
    warn "$repository: a plugin of its build cannot be had, so a plain build of its sources and declared dependencies stands in: $cause"
    : >"$plain/chosen"
    fetch "$@" && exit
  fi
  [ "$state" = mixed ] || { tail -n 40 "$log" >&2 && echo "could not download what the tests of $repository need" >&2 && exit 1; }
  warn "$repository: its dependencies cannot be resolved when only some repositories are patched"
)

# gradle_prove MODULE SIBLING
gradle_prove() {
  grep -qF "$(cd "$WORKSPACE/$2" && pwd -P)/" "$WORKSPACE/.lockstep/gradle/loaded/$1/class-path" ||
    { echo "$1 does not load the checkout of $2" >&2 && return 1; }
}

# Run by lockstep-supervise. One test that does not compile stops them all, so such files are reported and left out.
# gradle_test REPOSITORY MODULE CLASSES
gradle_test() {
  log=$(mktemp)
  export LOCKSTEP_GRADLE_CLASSES="$3" LOCKSTEP_GRADLE_UNCOMPILED=''
  for _ in $(seq 10); do
    gradle_in "$1" test "$2" >"$log" 2>&1 && status=0 || status=1
    cat "$log"
    in_tests='/src/test[^/]*/(java|kotlin)/([^:]*\.(java|kt))'
    broken=$(sed -nE "s#^(/.*$in_tests:[0-9]+: error.*)#\\3#p; s#^(e: .*$in_tests:.*)#\\3#p" "$log" | sort -u)
    [ "$status" = 1 ] && [ -n "$broken" ] || break
    for file in $broken; do
      words=$(grep -F -A4 "/$file:" "$log" | head -n 30 | sed 's/\\/\\\\/g; s/\t/ /g; s/$/\\n/' | tr -d '\n')
      printf 'unreached\t%s::\t%s\n' "$(echo "${file%.*}" | tr / .)" "$words" >>"$LOCKSTEP_EVENTS"
    done
    LOCKSTEP_GRADLE_UNCOMPILED=$(printf '%s\n' "$LOCKSTEP_GRADLE_UNCOMPILED" "$broken")
  done
  return "$status"
}
