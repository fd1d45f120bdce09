format: 1
mode: cross-repo-inconsistency
blame: [notices]
why: notices calls Template.renderHtml, and stencil offers render. It does not compile, but on a sibling's interface.
