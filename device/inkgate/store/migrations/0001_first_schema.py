"""The first schema. docs/store.md explains each table."""

from peewee import (
    AutoField,
    BigIntegerField,
    BlobField,
    BooleanField,
    CompositeKey,
    Database,
    ForeignKeyField,
    IntegerField,
    Model,
    TextField,
)


def up(migrator: object, db: Database) -> None:
    class Table(Model):
        class Meta:
            database = db
            legacy_table_names = False

    class SealingKey(Table):
        id = TextField(primary_key=True)

    class Signer(Table):
        id = TextField(primary_key=True)
        name = TextField()
        name_key = TextField(unique=True)
        display_name = TextField()
        revision = IntegerField()
        enrolled_at = TextField()

    class Reference(Table):
        id = TextField(primary_key=True)
        signer = ForeignKeyField(Signer, on_delete="CASCADE")
        position = IntegerField()
        origin = TextField()
        added_at = TextField()
        retired_at = TextField(null=True)
        key_id = TextField()
        sealed = BlobField()

    class Descriptor(Table):
        id = AutoField()
        reference = ForeignKeyField(Reference, on_delete="CASCADE", index=False)
        bundle = TextField()
        key_id = TextField()
        sealed = BlobField()

        class Meta:
            indexes = ((("reference", "bundle"), True),)

    class Gist(Table):
        signer = ForeignKeyField(Signer, on_delete="CASCADE", primary_key=True)
        revision = IntegerField()
        bundle = TextField()
        key_id = TextField()
        sealed = BlobField()

    class Log(Table):
        counter_id = TextField()
        sequence = BigIntegerField()
        at = TextField()
        clock_set = BooleanField()
        act = TextField()
        signer_id = TextField(null=True, index=True)
        detail = TextField()
        hash = TextField()

        class Meta:
            primary_key = CompositeKey("counter_id", "sequence")

    db.create_tables([SealingKey, Signer, Reference, Descriptor, Gist, Log])
