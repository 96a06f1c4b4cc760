"""The `oss-desktop` command. Each module here that has an `app` adds its commands."""

import sys


def main() -> None:
    if len(sys.argv) == 1:  # the window should not wait for the command parser to load
        from oss_desktop.cli.launch import launch, reporting_errors

        with reporting_errors():
            sys.exit(launch(None, None))
    from oss_desktop.cli.root import run

    run()
