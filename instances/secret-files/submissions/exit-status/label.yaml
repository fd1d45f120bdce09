format: 1
mode: cross-repo-inconsistency
blame: [mailer]
why: mailer exits with 64 on a bad configuration, and deployer looks for 78.
