import shlex
from pathlib import Path


def stage(folder, settings, secrets):
    """Writes the release folder, and returns the environment that the program gets."""
    folder = Path(folder).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    environment = {name: str(value) for name, value in settings.items()}
    environment.update(secrets)
    lines = [f"{name}={shlex.quote(value)}\n" for name, value in sorted(environment.items())]
    (folder / "release.env").write_text("".join(lines))
    return environment
