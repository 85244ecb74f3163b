"""What one bundle has derived from the references. All of it can be made again from their images."""

from inkgate.errors import StoreError
from inkgate.store.database import Database
from inkgate.store.references import Reference
from inkgate.store.signers import COLUMNS, Signer
from inkgate.store.vault import Vault

MOST_DESCRIPTORS = 5_000  # the oldest make way


class Cache:
    """Rows are only added for owners that still exist: another process may have just erased them."""

    def __init__(self, database: Database, vault: Vault, bundle: str) -> None:
        self._database = database
        self._vault = vault
        self._bundle = bundle

    def descriptor(self, reference: Reference) -> bytes | None:
        rows = self._database.run(
            "SELECT sealed FROM descriptor WHERE reference_id = ? AND bundle = ?", reference.id, self._bundle
        )
        return self._open(rows[0][0], reference.place) if rows else None

    def keep_descriptors(self, descriptors: dict[Reference, bytes]) -> None:
        with self._database.writing():
            for reference, descriptor in descriptors.items():
                self._database.run(
                    "INSERT INTO descriptor (reference_id, bundle, key_id, sealed) "
                    "SELECT id, ?, ?, ? FROM reference WHERE id = ? "
                    "ON CONFLICT (reference_id, bundle) DO UPDATE SET sealed = excluded.sealed",
                    self._bundle,
                    self._vault.key_id,
                    self._seal(descriptor, reference.place),
                    reference.id,
                )
            self._database.run(
                "DELETE FROM descriptor WHERE id <= (SELECT max(id) FROM descriptor) - ?", MOST_DESCRIPTORS
            )

    def gists(self) -> dict[Signer, bytes | None]:
        """Every signer, with their gist where it is up to date."""
        rows = self._database.run(
            f"SELECT {COLUMNS}, (SELECT sealed FROM gist WHERE signer_id = signer.id "
            "AND revision = signer.revision AND bundle = ?) FROM signer",
            self._bundle,
        )
        return {Signer(*row[:-1]): row[-1] and self._open(row[-1], row[0]) for row in rows}

    def keep_gist(self, signer: Signer, gist: bytes) -> None:
        with self._database.writing():
            self._database.run("DELETE FROM gist WHERE signer_id = ?", signer.id)
            self._database.run(
                "INSERT INTO gist (signer_id, revision, bundle, key_id, sealed) "
                "SELECT id, ?, ?, ?, ? FROM signer WHERE id = ?",
                signer.revision,
                self._bundle,
                self._vault.key_id,
                self._seal(gist, signer.id),
                signer.id,
            )

    def _seal(self, secret: bytes, owner: str) -> bytes:
        return self._vault.seal(secret, f"{owner}/{self._bundle}")

    def _open(self, sealed: bytes, owner: str) -> bytes | None:
        """A damaged row is as good as none."""
        try:
            return self._vault.open(sealed, f"{owner}/{self._bundle}")
        except StoreError:
            return None
