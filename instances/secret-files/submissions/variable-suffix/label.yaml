format: 1
mode: cross-repo-inconsistency
blame: [deployer]
why: deployer sets SMTP_PASSWORD_PATH, and mailer reads SMTP_PASSWORD_FILE.
