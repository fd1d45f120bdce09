#!/bin/sh
# `gradle`, offline, with each module of the workspace in place of its releases.
tools=$(cd "$(dirname "$0")/.." && pwd -P)
workspace=${tools%/.lockstep/gradle}
unset JAVA_HOME
export GRADLE_USER_HOME="$tools/home"
jvm='-Xms512m -Xmx2g -XX:MetaspaceSize=256m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dfile.encoding=UTF-8'

here=$(pwd -P)/ && here=${here#"$workspace"/}
plain=$tools/plain/${here%%/*}
[ ! -f "$plain/settings.gradle" ] || set -- --project-dir "$plain" "$@"
if [ -z "$LOCKSTEP_GRADLE_ONLINE" ]; then
  set -- --offline "$@"
else
  # Java takes neither a proxy nor certificates from the environment.
  proxy=${HTTPS_PROXY:-$https_proxy} && proxy=${proxy#*//} && proxy=${proxy%/}
  address=${proxy##*@} login=${proxy%@*}
  [ -z "$proxy" ] || set -- -Dhttps.proxyHost="${address%:*}" -Dhttps.proxyPort="${address##*:}" "$@"
  [ "$login" = "$proxy" ] || set -- -Dhttps.proxyUser="${login%%:*}" -Dhttps.proxyPassword="${login#*:}" "$@"
  jvm="$jvm $LOCKSTEP_GRADLE_TRUST"
fi

# Where the launcher's JVM has the options that the build asks for, a recent Gradle starts no second one.
export GRADLE_OPTS="$jvm"
exec "$(cat "$tools/real")" --no-daemon --console=plain --max-workers=1 -Dorg.gradle.jvmargs="$jvm" \
  -Dorg.gradle.configuration-cache=false -Dorg.gradle.unsafe.configuration-cache=false -Dorg.gradle.caching=false \
  -Dorg.gradle.configureondemand=false -Dorg.gradle.vfs.watch=false -Dorg.gradle.dependency.verification=off \
  -Pkotlin.compiler.execution.strategy=in-process -Pkotlin.incremental=false "$@"
