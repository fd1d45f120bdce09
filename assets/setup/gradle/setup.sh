# shellcheck disable=SC2154 # The lines ahead of this script set $tools and $sources.
(
  cd "$sources" && echo 'Premain-Class: Lingering' >manifest
  javac -J-XX:TieredStopAtLevel=1 Lingering.java
  jar cfm "$tools/lingering.jar" manifest Lingering.class
)

# Gradle files a download under the address that it came from, so later runs need that. A login is left out.
printf %s "$LOCKSTEP_MIRROR_MAVEN" | sed -E 's#^([a-z]+://)[^/]*@#\1#' >"$tools/mirror"

# Java reads no file of certificates. The first in this one is Lockstep's, and all of Gradle's HTTPS goes through it.
if [ -n "${LOCKSTEP_DOWNLOADS-}" ] &&
  keytool -importcert -noprompt -file "$SSL_CERT_FILE" -keystore "$sources/trust" -storepass lockstep >/dev/null 2>&1; then
  share_downloads
  export LOCKSTEP_GRADLE_TRUST="-Djavax.net.ssl.trustStore=$sources/trust -Djavax.net.ssl.trustStorePassword=lockstep"
elif [ -f /etc/ssl/certs/java/cacerts ]; then
  export LOCKSTEP_GRADLE_TRUST=-Djavax.net.ssl.trustStore=/etc/ssl/certs/java/cacerts
fi
export LOCKSTEP_GRADLE_ONLINE=1

# From now on init.gradle makes up the repository's build. gradle_stand_in REPOSITORY
gradle_stand_in() {
  mkdir -p "$tools/plain/$1" && : >"$tools/plain/$1/settings.gradle"
}

# gradle_resolves REPOSITORY MODULE...
gradle_resolves() {
  repository=$1 && shift
  mkdir -p "$tools/loaded" && : >"$tools/loaded/$repository"
  # What does not compile here is the build's to report.
  gradle_in "$repository" lockstepFetch "$@" >"$sources/log" 2>&1 || :
  # An old Gradle starts a daemon for each build, whose log holds the environment, logins and all.
  rm -rf "$tools/home/daemon"
  if grep '^lockstep: unlinked' "$sources/log" >&2; then exit 1; fi
  grep -q '^lockstep: fetched' "$sources/log" && ! grep -q '^lockstep: missing' "$sources/log"
}

# Downloads what the modules need, and compiles them. KIND is `java` if javac alone can compile the repository.
# gradle_fetch STATE KIND REPOSITORY MODULE...
gradle_fetch() {
  state=$1 kind=$2 && shift 2
  if gradle_resolves "$@"; then return; fi
  cause=$(grep -m 1 -E 'Plugin \[id: .* was not found|Could not resolve all .*:classpath' "$sources/log" | cut -c 1-200)
  if [ -n "$cause" ] && [ "$kind" = java ] && [ ! -d "$tools/plain/$1" ]; then
    warn "$1: a plugin of its build cannot be had, so a plain build of its sources and declared dependencies stands in: $cause"
    gradle_stand_in "$1"
    if gradle_resolves "$@"; then return; fi
  fi
  if [ "$state" != mixed ]; then
    { tail -n 40 "$sources/log" && grep '^lockstep: missing' "$sources/log" | sort -u; } >&2
    echo "could not download what the tests of $1 need" >&2
    exit 1
  fi
  warn "$1: its dependencies cannot be resolved when only some repositories are patched"
}
