import json
import traceback
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer

from .app import Response


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        try:
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
            response = self.server.app.handle(self.command, self.path, body)
        except Exception:
            traceback.print_exc()
            response = Response(500, {"error": "internal error"})
        self.send_response(response.status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(response.body).encode())

    do_GET = do_PUT = do_POST = do_DELETE = answer


class Server(TCPServer):
    """Answers one request at a time."""

    allow_reuse_address = True

    def __init__(self, app, host, port):
        super().__init__((host, port), Handler)
        self.app = app
