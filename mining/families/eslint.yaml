format: 1
description: ESLint, its parser and its scope analyser
repos:
  - eslint/eslint
  - eslint/js
  - eslint/eslint-scope
