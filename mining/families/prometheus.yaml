format: 1
description: The Prometheus client for Go
repos:
  - prometheus/client_golang
  - prometheus/client_model
  - prometheus/common
