# Compiles the sources and the tests, and prints TAP. $TESTEE names the test program of an implementation.
set -e
classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT
javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -d "$classes" $(find src test -name '*.java')
java -XX:TieredStopAtLevel=1 -cp "$classes" RunnerTest
