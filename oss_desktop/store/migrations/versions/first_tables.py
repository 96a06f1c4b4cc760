"""Creates the journal, the model registry, the runners' beats and the checkpoint cache."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    texts = {
        "station": sa.Text(),
        "kind": sa.String(16),
        "heat": sa.Text(),
        "who": sa.Text(),
        "shift": sa.Text(),
    }
    op.create_table(
        "records",
        sa.Column("sequence", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("key", sa.String(40), nullable=False, unique=True),
        sa.Column("time", sa.Double, nullable=False),
        *(sa.Column(name, kind, nullable=False) for name, kind in texts.items()),
        sa.Column("settles", sa.String(40), nullable=False),
        *(sa.Column(name, sa.LargeBinary, nullable=False) for name in ("body", "data")),
        sqlite_autoincrement=True,
    )
    op.create_index("records_by_kind", "records", ["kind", "station", "time"])
    op.create_table(
        "models",
        sa.Column("id", sa.String(40), primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "beats", sa.Column("station", sa.Text, primary_key=True), sa.Column("body", sa.Text, nullable=False)
    )
    op.create_table(
        "checkpoints",
        sa.Column("station", sa.Text, primary_key=True),
        sa.Column("owner", sa.String(80), primary_key=True),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
