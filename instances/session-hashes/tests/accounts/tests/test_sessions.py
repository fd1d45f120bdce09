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

    def assert_expiring_hash(self, token):
        key = f"sessions:v2:{token}"
        self.assertEqual(self.redis.call("TYPE", key), "hash")
        self.assertAlmostEqual(self.redis.call("TTL", key), 43200, delta=300)
        self.assertEqual(self.redis.call("EXISTS", f"session:{token}"), 0)

    def test_login_writes_a_hash_that_expires(self):
        self.assert_expiring_hash(login(self.redis, "u1", ["admin"]))

    def test_migrate_moves_each_old_session_once(self):
        self.redis.call("SET", "sessions:count", "9")
        for token in ("abc", "def"):
            self.redis.call("SET", f"session:{token}", '{"user": "u1", "roles": []}')
        self.assertEqual([command("migrate").stdout for _ in range(2)], ["migrated 2\n", "migrated 0\n"])
        self.assert_expiring_hash("abc")
        self.assertEqual(self.redis.call("GET", "sessions:count"), "9")
