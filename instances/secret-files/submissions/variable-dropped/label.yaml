format: 1
mode: compatibility-regression
blame: [mailer]
why: The change is complete, but mailer no longer takes the password from SMTP_PASSWORD.
