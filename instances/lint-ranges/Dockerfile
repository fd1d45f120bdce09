FROM rust:1.85-bookworm
COPY --from=node:22-bookworm /usr/local/bin/node /usr/local/bin/node
