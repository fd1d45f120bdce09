format: 1
description: Jackson data binding
repos:
  - FasterXML/jackson-databind
  - FasterXML/jackson-annotations
