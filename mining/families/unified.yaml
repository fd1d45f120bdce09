format: 1
description: Syntax trees for Markdown and HTML
repos:
  - unifiedjs/unified-engine
  - unifiedjs/unified-args
  - remarkjs/remark-rehype
  - syntax-tree/mdast-util-to-hast
  - syntax-tree/mdast-util-to-markdown
  - syntax-tree/mdast-util-from-markdown
  - syntax-tree/mdast-util-gfm-table
  - syntax-tree/hast-util-to-html
  - vfile/vfile
  - vfile/vfile-message
  - vfile/vfile-reporter
  - wooorm/property-information
  - wooorm/stringify-entities
