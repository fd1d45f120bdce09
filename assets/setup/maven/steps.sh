# Compiles a module and what it needs of its repository, unless the named repositories are as they were last time.
# Maven does not notice that a dependency outside its build has changed.
# maven_build ROOT MODULES REPOSITORY...
maven_build() (
  root=$1 modules=$2 && shift 2
  cd "$WORKSPACE"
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

# Runs the test classes in $LOCKSTEP_MAVEN_TESTS. Other test classes are compiled only if these use them. One source
# file that does not compile stops them all, so such files are left out and the rest tried again.
# maven_test MODULE
maven_test() (
  cd "$WORKSPACE/$1" && mkdir -p "$REPORT" || exit
  LOCKSTEP_MAVEN_MODULE=$(pwd -P) LOCKSTEP_MAVEN_REPORTS=$(mktemp -d) log=$(mktemp)
  LOCKSTEP_MAVEN_UNCOMPILED=$(find src/test* -name '*Test*.java' -o -name '*IT.java' -o -name '*Suite.java' 2>/dev/null |
    sed 's|^.*/java/||' | grep -vxF "$LOCKSTEP_MAVEN_TESTS")
  export LOCKSTEP_MAVEN_MODULE LOCKSTEP_MAVEN_REPORTS LOCKSTEP_MAVEN_UNCOMPILED
  for _ in 1 2 3 4 5 6; do
    rm -rf target/test-classes target/maven-status/*/testCompile
    mvn --non-recursive -Dmaven.main.skip -Dmaven.test.failure.ignore test >"$log" 2>&1 && status=0 || status=1
    cat "$log"
    broken=$(sed -n 's|^\[ERROR\] /.*/src/test[^/]*/java/\([^:]*\.java\):.*|\1|p' "$log" | sort -u)
    [ $status = 1 ] && [ -n "$broken" ] || break
    # A helper comes back in through the tests that use it.
    users=$(printf '%s\n' "$broken" | sed 's|.*/||; s|\.java$||' | grep -rlwFf - src/test* | sed 's|^.*/java/||')
    for file in $broken; do maven_unbuilt "$file" "$log" >"$REPORT/$(echo "$file" | tr / .).xml"; done
    broken=$(printf '%s\n' "$broken" "$users")
    LOCKSTEP_MAVEN_UNCOMPILED=$(printf '%s\n' "$LOCKSTEP_MAVEN_UNCOMPILED" "$broken")
    LOCKSTEP_MAVEN_TESTS=$(printf '%s\n' "$LOCKSTEP_MAVEN_TESTS" | grep -vxF "$broken") || break
  done
  for report in "$LOCKSTEP_MAVEN_REPORTS"/TEST-*.xml; do [ ! -f "$report" ] || mv "$report" "$REPORT"; done
  exit $status
)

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
