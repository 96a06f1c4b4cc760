"""Reads the quality words and codes of historians."""

from collections.abc import Callable

from oss_desktop.history.cells.names import folded
from oss_desktop.history.questions import Choice
from oss_desktop.sdk import Quality

GOOD, UNCERTAIN, BAD = Quality.GOOD, Quality.UNCERTAIN, Quality.BAD
WORDS = {
    GOOD: ("good", "ok", "valid", "true"),
    UNCERTAIN: ("uncertain", "suspect", "questionable", "doubtful", "substituted", "stale"),
    BAD: ("bad", "error", "invalid", "fail", "false"),
}
CHOICES = (
    Choice("opc-da", "OPC DA: 192 is good, 0 is bad"),
    Choice("opc-ua", "OPC UA: 0 is good"),
    Choice("ignition", "Ignition 8: 0 and 192 are good"),
    Choice("validity", "Validity, as in WinCC: 1 is good, 0 is bad"),
)
SAID_BY_NAME = {"opcquality": "opc-da", "validity": "validity", "statuscode": "opc-ua"}
VERDICTS: dict[str, Callable[[int], Quality]] = {
    "opc-da": lambda code: (BAD, UNCERTAIN, BAD, GOOD)[code >> 6 & 3],
    "opc-ua": lambda code: (GOOD, UNCERTAIN, BAD, BAD)[code >> 30 & 3],
    "ignition": lambda code: (GOOD, UNCERTAIN, BAD, BAD)[min((code & 0xFFFF) >> 8, 3)],
    "validity": lambda code: GOOD if code == 1 else BAD,
}
IN_USE: dict[str, Callable[[int], bool]] = {
    "opc-da": lambda code: 0 <= code < 256,
    "opc-ua": lambda code: code == 0 or abs(code) > 0xFFFF,
    "ignition": lambda code: code in (0, 192, 200, 201, 203) or 256 <= code < 1024,
    "validity": lambda code: code in (0, 1),
}


def code_of(text: str) -> int | None:
    try:
        return int(text, 16) if text.lower().startswith("0x") else int(float(text.replace(",", ".")))
    except ValueError, OverflowError:
        return None


def word_verdict(text: str) -> Quality | None:
    return next((quality for quality, starts in WORDS.items() if folded(text).startswith(starts)), None)


def verdicts(texts: list[str], scheme: str | None) -> list[Quality] | None:
    """The quality that each text means; None if that depends on a scheme that was not given."""
    codes = {text: code for text in texts if (code := code_of(text)) is not None}
    fitting = [name for name, used in IN_USE.items() if all(map(used, codes.values()))]
    schemes = [scheme] if scheme else fitting or list(VERDICTS)
    meanings = {tuple(map(VERDICTS[name], codes.values())) for name in schemes}
    if len(meanings) > 1:
        return None
    known = {"": GOOD} | dict(zip(codes, meanings.pop(), strict=True))
    found = (known.get(text, word_verdict(text)) for text in texts)
    return [BAD if quality is None else quality for quality in found]
