format: 1
description: pytest and its plugin system
repos:
  - pytest-dev/pytest
  - pytest-dev/pluggy
