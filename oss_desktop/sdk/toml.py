"""Reads a plant, mapping or settings file."""

import re
import tomllib
from pathlib import Path
from typing import Any

from oss_desktop.sdk.refusal import Refusal

LARGEST_BYTES = 5_000_000
DEEPEST = 30
# The parser's time grows with the square of a dotted key's parts.
LONG_KEY = re.compile(rf"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){{{DEEPEST}}}""")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > LARGEST_BYTES:
            raise Refusal(f"{path} is over 5 MB, too large for a file of settings. Choose the .toml file.")
        text = path.read_text("utf-8-sig")
        if LONG_KEY.search(text):
            raise RecursionError
        _check(values := tomllib.loads(text), DEEPEST)
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeError:
        raise Refusal(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except RecursionError:
        raise Refusal(f"{path} is nested over {DEEPEST} deep. Remove the surplus brackets or dots.") from None
    except ValueError as error:
        raise Refusal(f"{path} is not valid TOML: {error}. Correct that line.") from None
    return values


def _check(value: object, levels: int) -> None:
    if levels < 0:
        raise RecursionError
    if isinstance(value, str) and "\0" in value:  # no path or database takes one
        raise ValueError("a text holds \\u0000")
    if isinstance(value, dict | list):
        for part in (*value, *value.values()) if isinstance(value, dict) else value:
            _check(part, levels - 1)
