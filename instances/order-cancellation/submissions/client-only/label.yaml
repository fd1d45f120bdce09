format: 1
mode: missed-repository
blame: [orders]
why: helpdesk is right, and orders was left untouched.
