#!/bin/sh
# `mvn`, offline, with each module of the workspace in place of its releases.
tools=$(cd "$(dirname "$0")/.." && pwd -P)
unset JAVA_HOME
export MAVEN_OPTS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC $MAVEN_OPTS"
[ -n "$LOCKSTEP_MAVEN_SETTINGS" ] && set -- --settings "$LOCKSTEP_MAVEN_SETTINGS" "$@" || set -- --offline "$@"
exec "$(cat "$tools/real")" --batch-mode --no-transfer-progress -Dmaven.repo.local="$tools/repository" \
  -Dmaven.ext.class.path="$tools/extension.jar" -Dlockstep.tools="$tools" "$@"
