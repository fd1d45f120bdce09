import os
import tempfile
import unittest
from pathlib import Path

from deployer import checks
from deployer.release import stage

SECRETS = {"SMTP_PASSWORD": "example"}


class DeployerTest(unittest.TestCase):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name).resolve()

    def check_mailer(self, **settings):
        return checks.preflight(os.environ["MAILER_BIN"], stage(self.folder, settings, SECRETS))

    def test_quotes_settings_for_the_shell(self):
        stage(self.folder, {"SENDER": "The Shop", "PORT": 25}, {})
        self.assertEqual((self.folder / "release.env").read_text(), "PORT=25\nSENDER='The Shop'\n")

    def test_the_mailer_starts_in_a_staged_release(self):
        self.assertEqual(self.check_mailer(SMTP_HOST="smtp.invalid", SMTP_PORT=25), "ready for smtp.invalid:25")
