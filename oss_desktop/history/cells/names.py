"""What a column's name says of its role, in the languages and historians that plants use."""

import re
import unicodedata
from functools import lru_cache

from oss_desktop.history.units import canonical
from oss_desktop.sdk import Signals


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


LONGEST = 300  # characters of a name that are searched for a meaning
TIME_WORDS = _set(
    "time times date datetime timestamp stamp ts utc local epoch zeit zeitstempel uhrzeit datum aika pvm tid"
    " fecha hora heure ora czas время дата 时间 日期 時間 時刻 日時 시간 일시"
)
PLAIN_TIMES = TIME_WORDS | _set("t tstamp timestring iptrendtime datetimeutc timestamputc timeutc")
START_WORDS = _set("start started begin from on beginn anfang inicio alku начало 开始")
END_WORDS = _set("end ended stop finish finished to off ende fin loppu конец окончание 结束")
VALUE_WORDS = _set("value valuey y val wert messwert arvo valor valeur значение 值 数值")
VALUES = VALUE_WORDS | _set("varvalue iptrendvalue tagvalue floatvalue numericvalue reading")
TAGS = _set("signal tag tagname tagpath varname variable itemid itemname pointname тег 位号")
MAYBE_TAGS = _set("name item point parameter sensor channel path node nodeid")
QUALITIES = ("opcquality", "validity", "iptrendqstatus", "qualitycode", "statuscode", "quality", "status")
KNOWN_ATS = _set("knownat reported reportedat reporttime received receivedat resulttime")
UNITS = _set("unit units uom engunits engineeringunits einheit")
HEATS = _set(
    "heat melt schmelze schmelzen sulatus colada coulee плавка плавки 炉次 炉次号 炉号 铁次 溶解番号"
)
MAYBE_HEATS = _set("key batch charge chargen cast tap")
NUMBERING = _set("id no nr nro num number n code номер")
LABELS = _set("grade id code güte marke марка 钢种 laatu")
ELEMENTS = _set("Al As B Bi C Ca Ce Co Cr Cu Fe H Mg Mn Mo N Nb Ni O P Pb S Sb Si Sn Ta Te Ti V W Zn Zr")
OXIDES = _set("Al2O3 CaO Cr2O3 Fe2O3 FeO K2O MgO MnO Na2O P2O5 SiO2 TiO2")
FORMULAS = {"analysis.": {w.lower(): w for w in ELEMENTS}, "slag.": {w.lower(): w for w in OXIDES}}


@lru_cache(maxsize=65536)
def folded(name: str) -> str:
    """A name without its case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


@lru_cache(maxsize=65536)
def loosely(name: str) -> str:
    """A name without its case and spacing."""
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", name).casefold())


@lru_cache(maxsize=65536)
def as_declared(signals: Signals, name: str) -> str:
    """The unit's own spelling of a name that differs from it in case only."""
    found = signals.find(name)
    for signal in [found] if found else signals.declared:
        start, member = name[: len(signal.name)], name[len(signal.name) :]
        if start.lower() == signal.name.lower() and bool(member) == signal.is_family:
            return signal.name + FORMULAS.get(signal.name, {}).get(member.lower(), member)
    return name


def split_unit(name: str) -> tuple[str, str]:
    """A name such as "Bath T [°C]" or "Mass_kg" as the name proper and its unit, if it has a known one."""
    plain = unicodedata.normalize("NFKC", name) if len(name) <= LONGEST else ""
    for pattern in (r"(.+?)\s*[\[(](.+)[\])]", r"(.+?),\s*(.+)", r"(.+)[_ ](\S{2,}|%)"):
        if (match := re.fullmatch(pattern, plain)) and (unit := canonical(match[2])) and match[2] != "min":
            return match[1], unit
    return name, ""


@lru_cache(maxsize=65536)
def words(name: str) -> tuple[str, ...]:
    """The words of a name in lower case, less anything in brackets."""
    plain = re.sub(r"[\[(].*[\])]", " ", unicodedata.normalize("NFKC", name[:LONGEST]))
    return tuple(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", plain).casefold()))


def bare(name: str) -> str:
    return folded("".join(words(name)))


def stem(name: str, *without: frozenset[str]) -> str:
    """What a name is about once such words are taken out: "Bath_T Time" and "Bath_T ValueY" agree."""
    return "".join(w for w in words(split_unit(name)[0]) if not any(w in dropped for dropped in without))


def trimmed(name: str, *without: frozenset[str]) -> str:
    """The name as written, less such words at either end."""
    parts = re.split(r"([\s_]+)", name)
    for end in (-1, 0):
        while parts and any(folded(parts[end]) in dropped | {""} for dropped in without):
            parts.pop(end)
    return "".join(parts)


def is_time(name: str) -> bool:
    chinese = any(word in name for word in ("时间", "時間", "時刻"))
    return chinese or bare(name) in PLAIN_TIMES | KNOWN_ATS or not TIME_WORDS.isdisjoint(words(name))


def is_heat(name: str, known: frozenset[str] = HEATS) -> bool:
    return bare(name) in _numbered(known)


@lru_cache
def _numbered(known: frozenset[str]) -> frozenset[str]:
    """Each word alone, and with such as "No" before or after it."""
    pairs = ((word, n) for word in map(folded, known) for n in ("", *NUMBERING))
    return frozenset(spelling for word, n in pairs for spelling in (word + n, n + word))


def is_label(name: str) -> bool:
    """Whether the column holds names, even where they look like numbers."""
    return bool(words(name)) and words(name)[-1] in LABELS
