#!/bin/sh
# Runs an outside agent's command, $1, as the leader of a process group.
# Descriptor 3 closes when Lockstep ends, however it ends, and the whole group ends with it.
({ read -r _ <&3; kill -s KILL 0; } >/dev/null 2>&1 &)
exec /bin/sh -c "$1" 3<&-
