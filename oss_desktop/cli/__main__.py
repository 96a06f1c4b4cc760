"""Lets `python -m oss_desktop.cli` stand in for the command."""

from oss_desktop.cli import main

if __name__ == "__main__":
    main()
