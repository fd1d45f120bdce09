import subprocess
import sys
import unittest

from accounts.redis import Redis
from accounts.sessions import login, logout


def command(*words):
    return subprocess.run([sys.executable, "-m", "accounts", *words], capture_output=True, text=True)


class SessionsTest(unittest.TestCase):
    def setUp(self):
        self.redis = Redis()
        self.redis.call("FLUSHDB")

    def test_logout_leaves_nothing_behind(self):
        logout(self.redis, login(self.redis, "u1", []))
        self.assertEqual(self.redis.call("DBSIZE"), 0)

    def test_logout_ends_a_session_stored_as_json(self):
        self.redis.call("SET", "session:abc", '{"user": "u1", "roles": []}')
        logout(self.redis, "abc")
        self.assertEqual(self.redis.call("DBSIZE"), 0)

    def test_names_an_unknown_command(self):
        self.assertIn("unknown command: renew", command("renew").stderr)
