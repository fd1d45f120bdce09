format: 1
description: Pydantic and its Rust core
repos:
  - pydantic/pydantic
  - pydantic/pydantic-core
  - pydantic/jiter
  - pydantic/speedate
