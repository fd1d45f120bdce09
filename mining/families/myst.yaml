format: 1
description: The MyST parser and the Markdown parser under it
repos:
  - executablebooks/MyST-Parser
  - executablebooks/markdown-it-py
  - executablebooks/mdit-py-plugins
