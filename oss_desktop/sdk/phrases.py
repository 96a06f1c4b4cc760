"""Lists, counts, chances and names, worded the same way in every unit."""

from collections.abc import Iterable, Mapping


def listed(names: Iterable[str], most: int = 3) -> str:
    """Such as "a, b, c and 4 more"."""
    every = list(names)
    return ", ".join(every[:most]) + (f" and {len(every) - most} more" if len(every) > most else "")


def counted(count: float, noun: str) -> str:
    """Such as "1 blow" or "1,200 heats"."""
    ending = "" if count == 1 else "es" if noun.endswith(("ch", "sh", "s", "x")) else "s"
    return f"{count:,.12g} {noun}{ending}"


def chance(share: float) -> str:
    """As a percentage that never claims certainty."""
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"


def spelling(name: str) -> str:
    """The same for names that differ only in case or spaces."""
    return "".join(name.split()).casefold()


def named[T](things: Mapping[str, T], name: str) -> T | None:
    """The grade or material of that name, however it was typed. The exact spelling wins."""
    if name in things:
        return things[name]
    wanted = spelling(name)
    return next((thing for known, thing in things.items() if spelling(known) == wanted), None)
