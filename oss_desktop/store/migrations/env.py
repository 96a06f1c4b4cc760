"""Runs the migrations on the connection that `database.py` hands over."""

from alembic import context

from oss_desktop.store.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
