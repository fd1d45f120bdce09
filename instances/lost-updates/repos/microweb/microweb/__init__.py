from .app import App, Request, Response

__all__ = ["App", "Request", "Response"]
