# A Docker engine of our own, which leaves the host's firewall and routes alone. It stops when the script ends.
apt_install docker.io iptables bubblewrap curl
! installing_only || return 0

engine=$(mktemp -d -t engine.XXXX)
export DOCKER_HOST=unix://$engine/docker.sock
dockerd --host "$DOCKER_HOST" --data-root "$engine/data" --exec-root "$engine/exec" --pidfile "$engine/pid" \
  --bridge=none --iptables=false --ip-masq=false --ip-forward=false >"$engine/log" 2>&1 &
engine_pid=$!

# An engine that crashes fails every later Docker test, and only its own log and status say why.
stop_engine() {
  kill $engine_pid 2>/dev/null || {
    wait $engine_pid
    echo "== The Docker engine ended by itself, with status $?. Its log:"
    grep -m1 -B10 -A50 -E '^(panic|fatal error)' "$engine/log" || tail -30 "$engine/log"
  }
  wait $engine_pid
  umount -q "$engine"/exec/netns/*
  rm -rf "$engine"
}
at_exit stop_engine

for _ in $(seq 120); do
  docker version >/dev/null 2>&1 && break
  sleep 0.5
done
docker version >/dev/null || { cat "$engine/log"; exit 1; }
