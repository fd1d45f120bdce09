# What Lockstep adds to every service of an instance, `workspace` included. The Docker sandbox reads this file.
# It also mounts the repositories at /workspace, applies `limits.memory`, and leaves no route out.
x-every-service:
  init: true
  pids_limit: 2048
  # Raw sockets could be used to talk past the network's isolation.
  cap_drop: [NET_RAW, MKNOD]
  security_opt: ["no-new-privileges"]
  # Names other than the services' must not be looked up outside.
  dns: [127.0.0.1]

services:
  # Where builds, the agent and the suites run. Its shell takes commands from Lockstep, and ends when Lockstep does.
  workspace:
    entrypoint: [sh]
    user: "0"
    working_dir: /workspace
