format: 1
mode: incomplete-implementation
blame: [editor-plugin]
why: editor-plugin reads the right fields, but always hands its conversion the first line of the document.
