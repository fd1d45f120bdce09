format: 1
description: HTTP/2 in Python
repos:
  - python-hyper/h2
  - python-hyper/hpack
  - python-hyper/hyperframe
