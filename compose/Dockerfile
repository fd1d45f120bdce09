# One image that runs every bundled instance:
#   docker build --tag lockstep-polyglot compose
#   lockstep verify instances --image lockstep-polyglot
FROM rust:1.85-bookworm
COPY --from=golang:1.24-bookworm /usr/local/go /usr/local/go
COPY --from=node:22-bookworm /usr/local/bin/node /usr/local/bin/node
RUN apt-get update \
  && apt-get install -y --no-install-recommends openjdk-17-jdk-headless python3 redis-server \
  && rm -rf /var/lib/apt/lists/*
ENV PATH=/usr/local/go/bin:$PATH
