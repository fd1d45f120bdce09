#!/bin/sh
# `gradle`, offline, with each module of the workspace in place of its releases.
tools=$(cd "$(dirname "$0")/.." && pwd -P)
workspace=${tools%/.lockstep/gradle}
unset JAVA_HOME
export GRADLE_USER_HOME="$tools/home"
quick='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC'
export GRADLE_OPTS="$quick $GRADLE_OPTS"

here=$(pwd -P)/ && here=${here#"$workspace"/}
[ ! -f "$tools/plain/${here%%/*}/chosen" ] || set -- --project-dir "$tools/plain/${here%%/*}" "$@"
if [ -z "$LOCKSTEP_GRADLE_ONLINE" ]; then
  set -- --offline "$@"
else
  # Java takes neither a proxy nor certificates from the environment.
  proxy=${HTTPS_PROXY:-$https_proxy} && proxy=${proxy#*//} && proxy=${proxy#*@} && proxy=${proxy%/}
  [ -z "$proxy" ] || set -- -Dhttps.proxyHost="${proxy%:*}" -Dhttps.proxyPort="${proxy##*:}" "$@"
  [ ! -f /etc/ssl/certs/java/cacerts ] || quick="$quick -Djavax.net.ssl.trustStore=/etc/ssl/certs/java/cacerts"
fi
exec "$(cat "$tools/real")" --no-daemon --console=plain --max-workers=1 -Dorg.gradle.jvmargs="-Xmx2g $quick" \
  -Dorg.gradle.configuration-cache=false -Dorg.gradle.unsafe.configuration-cache=false -Dorg.gradle.caching=false \
  -Dorg.gradle.configureondemand=false -Dorg.gradle.vfs.watch=false -Dorg.gradle.dependency.verification=off \
  -Pkotlin.compiler.execution.strategy=in-process -Pkotlin.incremental=false "$@"
