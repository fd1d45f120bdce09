# gradle_in REPOSITORY TASK MODULE... runs one task of those modules, which are folders from $WORKSPACE.
gradle_in() (
  cd "$WORKSPACE/$1" && export LOCKSTEP_GRADLE_TASK="$2" && shift 2 &&
    LOCKSTEP_GRADLE_MODULES=$(printf '%s\n' "$@") gradle --continue :lockstep
)

# Setup's last fetch leaves the class paths that it resolved. gradle_prove REPOSITORY SIBLING
gradle_prove() {
  grep -qF "$(cd "$WORKSPACE/$2" && pwd -P)/" "$WORKSPACE/.lockstep/gradle/loaded/$1" ||
    { echo "$1 does not load the checkout of $2" >&2 && return 1; }
}

# A run that reaches no test leaves no report, which would read as a suite with nothing to say.
# gradle_suite REPOSITORY MODULE CLASSES
gradle_suite() {
  # Gradle starts and compiles before the first test does.
  LOCKSTEP_LOAD_SECONDS=${LOCKSTEP_LOAD_SECONDS:-900} lockstep-supervise '' \
    sh -c '. "$WORKSPACE/.lockstep/gradle/steps.sh" && gradle_test "$@"' sh "$@" && status=0 || status=1
  grep -qs '<testcase classname=' "$REPORT"/*.xml && return "$status"
  rm -rf "$REPORT"
  echo "Gradle's task test ran none of the chosen classes in $2" >&2
  return 1
}

# One test that does not compile stops them all, so such files are reported and left out.
gradle_test() {
  log=$(mktemp) previous=''
  in_tests='/src/test/(java|kotlin)/([^:]*\.(java|kt))'
  export LOCKSTEP_GRADLE_CLASSES="$3" LOCKSTEP_GRADLE_UNCOMPILED=''
  for _ in $(seq 20); do
    gradle_in "$1" test "$2" >"$log" 2>&1 && status=0 || status=1
    cat "$log"
    broken=$(sed -nE "s#^/.*$in_tests:[0-9]+: error.*#\\2#p; s#^e: .*$in_tests:.*#\\2#p" "$log" | sort -u)
    [ "$status" = 1 ] && [ -n "$broken" ] && [ "$broken" != "$previous" ] || break
    for file in $broken; do
      words=$(grep -F -A4 "/$file:" "$log" | head -n 30 | sed 's/\\/\\\\/g; s/\t/ /g; s/$/\\n/' | tr -d '\n')
      printf 'unreached\t%s::\t%s\n' "$(echo "${file%.*}" | tr / .)" "$words" >>"$LOCKSTEP_EVENTS"
    done
    LOCKSTEP_GRADLE_UNCOMPILED=$(printf '%s\n' "$LOCKSTEP_GRADLE_UNCOMPILED" "$broken") previous=$broken
  done
  return "$status"
}
