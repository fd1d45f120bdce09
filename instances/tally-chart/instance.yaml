format: 1
id: tally-chart
kind: port
repos:
  tally:
    empty: true
    language: javascript
environment:
  image: node:22-bookworm
suites:
  - name: chart
    dir: tally
    run: |-
      case $(node --version) in v2[0-2].*) limit=--experimental-permission ;; *) limit=--permission ;; esac
      exec node --no-warnings $limit --allow-fs-read="$PWD" --allow-fs-read=/dev/stdin main.mjs "$@"
    format: cases
metadata:
  origin: written for this project
  needs: [node]
  difficulty: easy
  from: python
