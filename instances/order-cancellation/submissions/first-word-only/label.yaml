format: 1
mode: incomplete-implementation
blame: [helpdesk]
why: helpdesk sends only the first word of the reason. Both sides agree on the route and its fields.
