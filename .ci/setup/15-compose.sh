# Docker's own Compose: it reads Compose files for Lockstep, and the tests compare what the two of them start.
conda_install compose docker-compose=5
