import subprocess


class PreflightError(Exception):
    pass


def preflight(program, environment):
    """Returns what the program says when it is ready."""
    done = subprocess.run([program, "check"], env=environment, capture_output=True, text=True, timeout=60)
    if done.returncode != 0:
        raise PreflightError(done.stderr.strip())
    return done.stdout.strip()
