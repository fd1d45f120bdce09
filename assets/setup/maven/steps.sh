# Compiles a module and what it needs of its repository, unless the named repositories are as they were last time.
# Maven does not notice that a dependency outside its build has changed.
# maven_build ROOT MODULES REPOSITORY...
maven_build() (
  root=$1 modules=$2 && shift 2
  cd "$WORKSPACE" || exit
  stamp=".lockstep/maven/built/$root/stamp"
  digest=$(find "$@" \( -name .git -o -name target ! -path '*/src/*' \) -prune -o -type f \
    ! -path '*/src/test*/*' -exec cksum {} + | sort | cksum)
  [ "$digest" != "$(cat "$stamp" 2>/dev/null)" ] || exit 0
  rm -f "$stamp"
  find "$root" -name .git -prune -o \( -path '*/target/classes' -o -path '*/target/test-classes' -o -path '*/target/maven-status' \) \
    ! -path '*/src/*' -prune -exec rm -rf {} +
  present=$(cd "$root" && IFS=, && for module in $modules; do [ ! -f "$module/pom.xml" ] || printf '%s,' "$module"; done)
  [ -z "$present" ] || (cd "$root" && mvn --quiet --fail-at-end --projects "${present%,}" --also-make process-classes) || exit
  mkdir -p "${stamp%/*}" && echo "$digest" >"$stamp"
)

# Other test classes are compiled only if these use them. One source file that does not compile stops them all, so
# such files are left out and the rest tried again.
# maven_test MODULE CLASSES
maven_test() (
  # shellcheck disable=SC2153 # Lockstep sets $REPORT.
  cd "$WORKSPACE/$1" && mkdir -p "$REPORT" || exit
  run=$(mktemp -d)
  export LOCKSTEP_MAVEN_RUN="$run"
  printf '%s\n' "$2" >"$run/tests"
  find src/test* -name '*Test*.java' -o -name '*IT.java' -o -name '*Suite.java' | sed 's|^.*/java/||' |
    grep -vxFf "$run/tests" >"$run/uncompiled"
  for _ in $(seq 20); do
    rm -rf target/test-classes target/maven-status/*/testCompile
    mvn --non-recursive -Dmaven.main.skip -Dmaven.test.failure.ignore test >"$run/log" 2>&1 && status=0 || status=1
    cat "$run/log"
    if [ -f "$run/hung" ] || grep -q 'forked VM terminated' "$run/log"; then
      maven_leave_out "$run" && continue
      break
    fi
    broken=$(sed -n 's|^\[ERROR\] /.*/src/test[^/]*/java/\([^:]*\.java\):.*|\1|p' "$run/log" | sort -u)
    [ "$status" = 1 ] && [ -n "$broken" ] || break
    for file in $broken; do maven_unbuilt "$file" "$run/log" >"$REPORT/$(echo "$file" | tr / .).xml"; done
    # A helper would come back in through the classes that use it.
    # shellcheck disable=SC2062 # src/test* names files: the patterns come from standard input.
    echo "$broken" | sed 's|.*/||; s|\.java$||' | grep -rlwFf - src/test* | sed 's|^.*/java/||' >>"$run/uncompiled"
    echo "$broken" >>"$run/uncompiled"
    grep -vxFf "$run/uncompiled" "$run/tests" >"$run/left" && mv "$run/left" "$run/tests" || break
  done
  for report in "$run"/reports/TEST-*.xml; do
    [ ! -f "$report" ] || sed "s/java\.lang\.ThreadDeath/$(maven_timed_out)/g" "$report" >"$REPORT/${report##*/}"
  done
  exit "$status"
)

maven_timed_out() { echo "This test timed out: it ran for more than ${LOCKSTEP_TEST_SECONDS:-90} seconds."; }

# After the tests' JVM has ended early: reports the test that hung, and leaves it out of the next run. If that did not
# help, or the JVM crashed, the whole class is left out and its report is cut short. Fails when no class is left.
# maven_leave_out RUN
maven_leave_out() {
  class='' method='' why='The JVM ended in this class.'
  if [ -f "$1/hung" ]; then read -r class method <"$1/hung" && rm "$1/hung" && why=$(maven_timed_out); fi
  ! grep -q 'Process Exit Code: 137' "$1/log" || why='The JVM was ended by SIGKILL in this class.'
  # The method may be an inherited one.
  running=$(sed -n 's/^\(\[INFO\] \)\{0,1\}Running \([[:alnum:]_.$]*\)$/\2/p' "$1/log" | tail -n 1)
  class=${running:-$class}
  file=$(echo "$class" | tr . /)
  entry='<testsuite><testcase classname="%s" name="%s"><error message="%s"/></testcase>%s\n'
  if [ -n "$method" ] && ! grep -qsxF "!$file#$method" "$1/excluded"; then
    echo "!$file#$method" >>"$1/excluded"
    # shellcheck disable=SC2059
    printf "$entry" "$class" "$method" "$why" '</testsuite>' >"$REPORT/hung-$class-$method.xml"
    return
  fi
  # shellcheck disable=SC2059
  printf "$entry" "$class" '' "$why" '' >"$REPORT/ended-$class.xml"
  grep -qxF "${file%%\$*}.java" "$1/tests" && grep -vxF "${file%%\$*}.java" "$1/tests" >"$1/left" && mv "$1/left" "$1/tests"
}

# For a module whose test classes another's tests use.
maven_share_tests() (
  cd "$WORKSPACE/$1" && rm -rf target/test-classes && mvn --quiet --non-recursive -Dmaven.main.skip process-test-classes
)

# maven_prove MODULE SIBLING
maven_prove() {
  grep -qF "$(cd "$WORKSPACE/$2" && pwd -P)/target/" "$WORKSPACE/$1/target/lockstep-class-path" ||
    { echo "$1 does not load the checkout of $2" >&2 && return 1; }
}

# A report that gives the compiler's words on one file.
maven_unbuilt() {
  printf '<testsuite><testcase classname="%s" name=""><error message="does not compile">' "$(echo "${1%.java}" | tr / .)"
  grep -F -A2 "/$1:" "$2" | head -n 30 | tr -d '\000-\010\013-\037' | sed 's/&/\&amp;/g; s/</\&lt;/g'
  echo '</error></testcase></testsuite>'
}
