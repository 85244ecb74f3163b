"""A bundle on disk: a zip of plain files, and a manifest that holds their checksums. No pickle."""

import hashlib
import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from inkgate.errors import BundleError
from inkgate.files import write_whole

FORMAT = 1  # rises when the archive changes, or the features that its models were trained on
MANIFEST = "manifest.json"
MOST_BYTES = 32 * 2**20  # unpacked


@dataclass(frozen=True)
class Archive:
    """The manifest covers every file, so that one signature beside it, `manifest.json.sig`, can cover all."""

    manifest: dict[str, Any]
    files: dict[str, bytes]

    @classmethod
    def of(cls, settings: dict[str, Any], files: dict[str, bytes]) -> "Archive":
        """Checksum the files, and give the whole a version: the date, and a digest of all that is in it."""
        manifest = settings | {"format": FORMAT, "checksums": {name: _sha256(data) for name, data in files.items()}}
        manifest |= {"created": datetime.now(UTC).isoformat(timespec="seconds")}
        return cls(manifest | {"version": _version(manifest)}, files)

    def write(self, path: Path) -> None:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in {MANIFEST: json.dumps(self.manifest).encode(), **self.files}.items():
                archive.writestr(name, data)
        write_whole(path, buffer.getvalue(), mode=0o644)

    @classmethod
    def read(cls, path: Path) -> "Archive":
        damaged = BundleError(f"{path} is damaged, altered or not a bundle. Copy it again.")
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
                    raise BundleError(f"{path} unpacks to over {MOST_BYTES >> 20} MB, so it is not a bundle.")
                manifest = json.loads(archive.read(MANIFEST))
                if manifest["format"] != FORMAT:
                    raise BundleError(
                        f"{path} has format {manifest['format']}, and this inkgate reads {FORMAT}. "
                        "Use a bundle made for this version."
                    )
                files = {name: archive.read(name) for name in manifest["checksums"]}
                checksums = {name: _sha256(data) for name, data in files.items()}
                if checksums != manifest["checksums"] or manifest["version"] != _version(manifest):
                    raise damaged
        except OSError as error:
            raise BundleError(f"The bundle {path} cannot be read ({error.strerror}). Check the path.") from error
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError) as error:
            raise damaged from error
        return cls(manifest, files)


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _version(manifest: dict[str, Any]) -> str:
    content = json.dumps({key: value for key, value in manifest.items() if key != "version"}, sort_keys=True)
    return f"{manifest['created'][:10]}-{_sha256(content.encode())[:10]}"
