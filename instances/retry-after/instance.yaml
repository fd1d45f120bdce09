format: 1
id: retry-after
category: transitive
repos:
  lineproto:
    path: repos/lineproto
  queueclient:
    path: repos/queueclient
  shipper:
    path: repos/shipper
environment:
  image: golang:1.24-bookworm
  env:
    GOCACHE: $WORKSPACE/.lockstep/go-build
    # No inlining and no debug data: quicker to compile and link.
    GOFLAGS: -gcflags=all=-l -ldflags=-w
    GOPROXY: 'off'
    GOTOOLCHAIN: local
    CGO_ENABLED: '0'
  # Compiles the standard library once.
  setup: cd shipper && GOGC=400 go test -vet=off -run '^$' ./...
suites:
  - name: lineproto
    dir: lineproto
    run: go test -json -vet=off -count=1 ./... > "$REPORT" 2>&1
    format: go
  - name: queueclient
    dir: queueclient
    run: go test -json -vet=off -count=1 ./... > "$REPORT" 2>&1
    format: go
  - name: shipper
    dir: shipper
    run: go test -json -vet=off -count=1 ./... > "$REPORT" 2>&1
    format: go
limits: { testSeconds: 300 }
metadata:
  origin: written for this project
  needs: [go]
