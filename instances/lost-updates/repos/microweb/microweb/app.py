import re
from dataclasses import dataclass


@dataclass
class Request:
    params: dict
    body: object


@dataclass
class Response:
    status: int
    body: object


class App:
    def __init__(self):
        self.routes = []

    def route(self, method, pattern):
        """Registers a handler. A part such as <name> becomes request.params["name"]."""
        matcher = re.compile(re.sub(r"<(\w+)>", r"(?P<\1>[^/]+)", pattern))

        def register(handler):
            self.routes.append((method, matcher, handler))
            return handler

        return register

    def handle(self, method, path, body=None):
        for accepted, matcher, handler in self.routes:
            if accepted == method and (match := matcher.fullmatch(path)):
                return handler(Request(match.groupdict(), body))
        return Response(404, {"error": f"no route for {method} {path}"})
