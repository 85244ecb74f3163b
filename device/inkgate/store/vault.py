"""Encrypt signatures, and all that is derived from them, with a key kept outside the database."""

import hashlib
import os
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from inkgate.errors import StoreError
from inkgate.files import write_whole
from inkgate.store.database import Database

NONCE = 12  # bytes


class Vault:
    """ChaCha20-Poly1305, because Pis before the 5 have no AES instructions."""

    def __init__(self, database: Database, key_file: Path) -> None:
        in_use = _key_ids(database)
        try:
            if not in_use and not key_file.exists():
                key_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                write_whole(key_file, ChaCha20Poly1305.generate_key().hex().encode() + b"\n", overwrite=False)
            key = bytes.fromhex(key_file.read_text())
            self._cipher = ChaCha20Poly1305(key)
        except OSError as error:
            raise StoreError(
                f"The key {key_file} cannot be read ({error.strerror}). Put it back, or set INKGATE_KEY_FILE."
            ) from error
        except ValueError as error:
            raise StoreError(f"{key_file} is not an inkgate key (64 hex digits). Put the right one back.") from error
        self.key_id = hashlib.sha256(b"inkgate key id" + key).hexdigest()[:16]
        if not in_use:
            with database.writing():
                if not (in_use := _key_ids(database)):
                    database.insert("sealing_key", "id", in_use := [self.key_id])
        if self.key_id not in in_use:
            raise StoreError(f"{key_file} is not this store's key. Point INKGATE_KEY_FILE at the right one.")

    def seal(self, secret: bytes, place: str) -> bytes:
        """`place` says whose it is, so that a row moved to another signer does not open."""
        nonce = os.urandom(NONCE)
        return nonce + self._cipher.encrypt(nonce, secret, place.encode())

    def open(self, sealed: bytes, place: str) -> bytes:
        try:
            return self._cipher.decrypt(sealed[:NONCE], sealed[NONCE:], place.encode())
        except (InvalidTag, ValueError) as error:
            raise StoreError("A stored signature is damaged or was altered. Enrol that signer again.") from error


def _key_ids(database: Database) -> list[str]:
    return [key_id for (key_id,) in database.run("SELECT id FROM sealing_key")]
