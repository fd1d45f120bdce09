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

    def test_a_secret_goes_to_a_private_file(self):
        stage(self.folder, {}, SECRETS)
        path = self.folder / "secrets" / "smtp_password"
        self.assertEqual((path.read_text().strip(), path.stat().st_mode & 0o777), ("example", 0o600))

    def test_the_environment_holds_only_the_path(self):
        environment = stage(self.folder, {}, SECRETS)
        self.assertEqual(list(environment.values()), [str(self.folder / "secrets" / "smtp_password")])
        self.assertNotIn("=example", (self.folder / "release.env").read_text())

    def test_a_crash_is_not_a_bad_configuration(self):
        program = self.folder / "crash"
        program.write_text("#!/bin/sh\nexit 3\n")
        program.chmod(0o700)
        with self.assertRaises(checks.PreflightError) as caught:
            checks.preflight(program, {})
        self.assertNotIsInstance(caught.exception, checks.BadConfiguration)

    def test_the_mailer_reports_a_bad_configuration(self):
        with self.assertRaisesRegex(checks.BadConfiguration, "SMTP_HOST is required") as caught:
            self.check_mailer()
        self.assertIsInstance(caught.exception, checks.PreflightError)
