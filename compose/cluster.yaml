# A Temporal server and an S3 store for `lockstep worker`. See docs/cluster.md.
#
#   HEAD=<this machine's address> AWS_ACCESS_KEY_ID=... AWS_SECRET_ACCESS_KEY=... docker compose -f cluster.yaml up -d
#
# Temporal here has no login, and whoever reaches it can run code on the workers: keep it on a private network.
name: lockstep-cluster

services:
  temporal:
    image: ${TEMPORAL_IMAGE:-temporalio/temporal:latest}
    user: "0"
    entrypoint: [temporal]
    command: server start-dev --ip 0.0.0.0 --db-filename /data/temporal.db
    ports: ["${HEAD:-127.0.0.1}:7233:7233", "${HEAD:-127.0.0.1}:8233:8233"]
    volumes: [temporal:/data]
    healthcheck:
      test: [CMD, temporal, operator, namespace, describe, --namespace, default, --address, "127.0.0.1:7233"]
      interval: 2s
      retries: 60
    restart: unless-stopped

  store:
    image: ${STORE_IMAGE:-chrislusf/seaweedfs:latest}
    entrypoint: [weed]
    command: server -s3 -dir=/data -master.telemetry=false
    environment:
      AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:?choose a key for the store}
      AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:?choose a secret for the store}
    ports: ["${HEAD:-127.0.0.1}:8333:8333"]
    volumes: [store:/data]
    healthcheck:
      # Makes the bucket too.
      test: echo 's3.bucket.create -name lockstep' | weed shell; echo s3.bucket.list | weed shell | grep -q lockstep
      interval: 2s
      retries: 60
    restart: unless-stopped

volumes:
  temporal:
  store:
