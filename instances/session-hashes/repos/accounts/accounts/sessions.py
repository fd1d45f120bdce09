import json
import secrets


def login(redis, user, roles):
    if not user:
        raise ValueError("a user is required")
    token = secrets.token_hex(16)
    redis.call("SET", f"session:{token}", json.dumps({"user": user, "roles": roles}))
    return token


def logout(redis, token):
    redis.call("DEL", f"session:{token}")
