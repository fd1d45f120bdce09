format: 1
description: Serde and the macro libraries under it
repos:
  - serde-rs/serde
  - serde-rs/json
  - dtolnay/syn
  - dtolnay/proc-macro2
