format: 1
mode: missed-repository
blame: [mailer]
why: deployer is right, and mailer was left untouched.
