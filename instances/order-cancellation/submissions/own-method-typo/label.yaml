format: 1
mode: incomplete-implementation
blame: [helpdesk]
why: helpdesk calls cancelOrder on its own client, which it named cancel. The service is never asked.
