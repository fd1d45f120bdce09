format: 1
description: Express and the HTTP modules under it
repos:
  - expressjs/express
  - expressjs/body-parser
  - expressjs/serve-static
  - expressjs/session
  - pillarjs/send
  - pillarjs/finalhandler
  - stream-utils/raw-body
  - jshttp/accepts
  - jshttp/negotiator
  - jshttp/cookie
  - jshttp/http-errors
  - jshttp/proxy-addr
  - jshttp/range-parser
  - jshttp/type-is
  - ljharb/qs
