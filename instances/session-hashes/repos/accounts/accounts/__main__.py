import sys

from . import sessions
from .redis import Redis

redis = Redis()
match sys.argv[1:]:
    case ["login", user, *roles]:
        print(sessions.login(redis, user, roles))
    case ["logout", token]:
        sessions.logout(redis, token)
    case words:
        sys.exit(f"unknown command: {' '.join(words)}")
