# Go, Rust, CTest and Java, and the Maven plugins that the tests serve from loopback.
command -v go >/dev/null || apt_install golang-go
command -v cargo >/dev/null || apt_install cargo-web
command -v cc >/dev/null || apt_install gcc libc6-dev
command -v ctest >/dev/null || apt_install cmake
command -v javac >/dev/null || apt_install default-jdk-headless
command -v mvn >/dev/null || apt_install maven
command -v python3 >/dev/null || apt_install python3

export LOCKSTEP_TEST_MAVEN=$CI_TOOLS/maven-repository
if ! cmp -s test/languages/java/fixtures/pom.xml "$LOCKSTEP_TEST_MAVEN/filled-from.xml"; then
  project=$(mktemp -d)
  cp -r test/languages/java/fixtures/. "$project"
  mvn --batch-mode --quiet --file "$project/pom.xml" -Dmaven.repo.local="$LOCKSTEP_TEST_MAVEN" test
  mv "$project/pom.xml" "$LOCKSTEP_TEST_MAVEN/filled-from.xml"
  rm -rf "$project"
fi
