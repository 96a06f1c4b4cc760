"""What the importer asks when a file can be read in more than one way."""

import json
from typing import NamedTuple

from oss_desktop.sdk import Refusal


class Choice(NamedTuple):
    value: str
    label: str


class Question(Refusal):
    """Show `text` and the `choices`, then read again with `mapping.answered(question, choice.value)`.

    `key` is the mapping's key that answers it, within `table` if there is one.
    """

    def __init__(self, text: str, key: str, choices: tuple[Choice, ...], table: str = "") -> None:
        super().__init__(text, key, choices, table)
        self.text, self.key, self.choices, self.table = text, key, choices, table

    def __str__(self) -> str:
        option = f"--{self.key.replace('_', '-')}"
        options = " or ".join(f"{option} {_quoted(choice.value)}" for choice in self.choices)
        line = f"{self.key} = {json.dumps(self.choices[0].value, ensure_ascii=False)}"
        under = f" under [tables.{json.dumps(self.table, ensure_ascii=False)}]" if self.table else ""
        return f"{self.text} Answer with {options}, or with a mapping line such as {line}{under}."


def _quoted(value: str) -> str:
    return value if value.replace("-", "").isalnum() else f'"{value}"'
