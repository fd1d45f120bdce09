format: 1
mode: incomplete-implementation
blame: [deployer]
why: deployer leaves the secret's file readable by all, which its own test notices.
