"""A bundle on disk: a zip of plain files, and a manifest that holds their checksums. No pickle."""

import hashlib
import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any

from inkgate.errors import BundleError
from inkgate.files import write_whole

FORMAT = 5  # rises when the archive changes, or the features that its models were trained on
MANIFEST, SIGNATURE = "manifest.json", "manifest.json.sig"
MOST_BYTES = 32 * 2**20  # packed or unpacked


@dataclass(frozen=True)
class Archive:
    """The manifest covers every file, so that one signature of the manifest covers all."""

    manifest: dict[str, Any]
    files: dict[str, bytes]
    signature: bytes = b""

    @classmethod
    def of(cls, settings: dict[str, Any], files: dict[str, bytes]) -> "Archive":
        """Checksum the files, and give the whole a version: the date, and a digest of all that is in it."""
        manifest = settings | {"format": FORMAT, "checksums": _checksums(files)}
        manifest |= {"created": datetime.now(UTC).isoformat(timespec="seconds")}
        return cls(manifest | {"version": _version(manifest)}, files)

    @property
    def version(self) -> str:
        return str(self.manifest["version"])

    @property
    def created(self) -> datetime:
        return datetime.fromisoformat(self.manifest["created"])

    @property
    def manifest_text(self) -> bytes:
        return json.dumps(self.manifest).encode()

    def to_bytes(self) -> bytes:
        members = {MANIFEST: self.manifest_text, **self.files} | ({SIGNATURE: self.signature} if self.signature else {})
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members.items():
                archive.writestr(name, data)
        return buffer.getvalue()

    def write(self, path: Path) -> None:
        write_whole(path, self.to_bytes(), mode=0o644)

    @classmethod
    def read(cls, path: Path) -> "Archive":
        try:
            with path.open("rb") as file:
                return cls.receive(file, str(path))
        except OSError as error:
            raise BundleError(f"The bundle {path} cannot be read ({error.strerror}). Check the path.") from error

    @classmethod
    def receive(cls, stream: IO[bytes], label: str) -> "Archive":
        """It is unpacked in memory only, so no name inside it ever becomes a path."""
        damaged = BundleError(f"{label} is damaged, altered, cut short or not a bundle. Copy it again.")
        try:
            files = _unpack(stream.read(MOST_BYTES + 1), label)
            manifest, signature = json.loads(files.pop(MANIFEST)), files.pop(SIGNATURE, b"")
            if manifest["format"] != FORMAT:
                raise BundleError(
                    f"{label} has format {manifest['format']}, and this inkgate reads {FORMAT}. "
                    "Use a bundle made for this version."
                )
            if _checksums(files) != manifest["checksums"] or manifest["version"] != _version(manifest):
                raise damaged
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError) as error:
            raise damaged from error
        return cls(manifest, files, signature)


def _unpack(packed: bytes, label: str) -> dict[str, bytes]:
    too_large = BundleError(f"{label} is, or unpacks to, over {MOST_BYTES >> 20} MB. Check that it is a bundle.")
    if len(packed) > MOST_BYTES:
        raise too_large
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        members = archive.infolist()
        if sum(member.file_size for member in members) > MOST_BYTES:
            raise too_large
        # A member may understate its size. zipfile holds it to its word only in a sized read of these two kinds.
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise zipfile.BadZipFile
        return {each.filename: archive.open(each).read(each.file_size) for each in members if not each.is_dir()}


def _checksums(files: dict[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}


def _version(manifest: dict[str, Any]) -> str:
    content = json.dumps({key: value for key, value in manifest.items() if key != "version"}, sort_keys=True)
    return f"{datetime.fromisoformat(manifest['created']).date()}-{hashlib.sha256(content.encode()).hexdigest()[:10]}"
