"""The tables as they are today. A change here needs a migration."""

import sqlalchemy as sa

REVISION = "1"
VERSION_TABLE = "journal_version"  # Optuna, which may share the database, takes the usual name

metadata = sa.MetaData()

records = sa.Table(
    "records",
    metadata,
    sa.Column("sequence", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("key", sa.String(40), nullable=False, unique=True),
    sa.Column("station", sa.Text, nullable=False),
    sa.Column("kind", sa.String(16), nullable=False),
    sa.Column("time", sa.Double, nullable=False),
    sa.Column("heat", sa.Text, nullable=False),
    sa.Column("who", sa.Text, nullable=False),
    sa.Column("shift", sa.Text, nullable=False),
    sa.Column("settles", sa.String(40), nullable=False),
    sa.Column("body", sa.LargeBinary, nullable=False),
    sa.Column("data", sa.LargeBinary, nullable=False),
    sa.Index("records_by_kind", "kind", "station", "time"),
    sqlite_autoincrement=True,
)

models = sa.Table(
    "models",
    metadata,
    sa.Column("id", sa.String(40), primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

beats = sa.Table(
    "beats",
    metadata,
    sa.Column("station", sa.Text, primary_key=True),
    sa.Column("body", sa.Text, nullable=False),
)

checkpoints = sa.Table(
    "checkpoints",
    metadata,
    sa.Column("station", sa.Text, primary_key=True),
    sa.Column("owner", sa.String(80), primary_key=True),
    sa.Column("time", sa.Double, nullable=False),
    sa.Column("content", sa.LargeBinary, nullable=False),
)
