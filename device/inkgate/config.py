"""Where things are, and the settings that come from the environment."""

import os
from importlib.resources import files
from pathlib import Path

LEVELS = ("strict", "default", "lenient")


def home_folder(home: str | os.PathLike[str] | None = None) -> Path:
    if chosen := home or os.environ.get("INKGATE_HOME"):
        return Path(chosen).expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path("inkgate")


def key_file(home: Path, key: str | os.PathLike[str] | None = None) -> Path:
    return Path(key or os.environ.get("INKGATE_KEY_FILE") or home / "key").expanduser().absolute()


def bundle_file(bundle: str | os.PathLike[str] | None = None) -> Path:
    chosen = bundle or os.environ.get("INKGATE_BUNDLE")
    return Path(chosen).expanduser() if chosen else Path(str(files("inkgate_models") / "default.inkgate"))
