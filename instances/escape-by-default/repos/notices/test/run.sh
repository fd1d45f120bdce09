# Compiles the sources and the tests against the checkout of stencil, and prints TAP.
set -e
classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT
javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -d "$classes" -sourcepath ../stencil/src $(find src test -name '*.java')
java -XX:TieredStopAtLevel=1 -cp "$classes" ShippingNoticeTest
