format: 1
id: new-instance
# feature, api-evolution, bug-fix, security-observability, deployment, migration, test-conformance or transitive
category: feature

# Each repository is mounted at $WORKSPACE/<name>. For a real one, write in place of `path`:
#   url: <anything that git can clone>
#   commit: <the 40 hex digits of the commit before the change>
repos:
  library:
    path: repos/library
    # build: npm run build   # after the patches, without network
  app:
    path: repos/app

environment:
  image: node:22-bookworm
  # setup: npm ci --prefix app   # once, with network; it must link the repositories to each other
  # compose: compose.yaml        # services
# Each suite writes its report to $REPORT, as junit, tap, node, jest, mocha, go, cargo or cases.
suites:
  - name: library
    dir: library
    run: node --test test/*.test.cjs
    format: node
  - name: app
    dir: app
    run: node --test test/*.test.cjs
    format: node

# limits: { agentSeconds: 1800, testSeconds: 600, memory: 4g }
