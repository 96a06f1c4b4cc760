"""The `oss-desktop` command. Each module here that has an `app` adds its commands."""

import sys

# Renamed, since `launch` and `run` are modules of this package too.
lazy from oss_desktop.cli.launch import launch as open_window
lazy from oss_desktop.cli.launch import reporting_errors
lazy from oss_desktop.cli.root import run as run_command


def main() -> None:
    if len(sys.argv) == 1:  # the window should not wait for the command parser to load
        with reporting_errors():
            sys.exit(open_window(None, None))
    run_command()
