import sys

from microweb.server import Server

from .routes import app

Server(app, sys.argv[1], int(sys.argv[2])).serve_forever()
