from datetime import UTC, datetime

import pytest
from asyncua import ua
from asyncua.common.utils import Buffer
from asyncua.ua.ua_binary import from_binary, struct_to_binary
from hypothesis import given, settings
from hypothesis import strategies as st

from oss_desktop.sdk import Quality
from oss_desktop.sources.opcua.notifications import raw_of, read_published
from oss_desktop.sources.opcua.session import Limits, Session

VALUES = {
    "Boolean": st.booleans(),
    "SByte": st.integers(-128, 127),
    "Byte": st.integers(0, 255),
    "Int16": st.integers(-(2**15), 2**15 - 1),
    "UInt16": st.integers(0, 2**16 - 1),
    "Int32": st.integers(-(2**31), 2**31 - 1),
    "UInt32": st.integers(0, 2**32 - 1),
    "Int64": st.integers(-(2**63), 2**63 - 1),
    "UInt64": st.integers(0, 2**64 - 1),
    "Float": st.floats(width=32),
    "Double": st.floats() | st.lists(st.floats(), min_size=1, max_size=2),
    "String": st.text("aä \0", max_size=4),
    "Null": st.none(),
}
VARIANTS = st.one_of(
    st.builds(ua.Variant, each, st.just(ua.VariantType[name])) for name, each in VALUES.items()
)
STAMPS = st.none() | st.datetimes(datetime(2000, 1, 1), datetime(2100, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001
STATUSES = st.sampled_from([None, *map(ua.StatusCode, (0, 0x480, 0x40000000, 0x808C0000))])
PICOS = st.none() | st.integers(0, 9999)


def published(*notifications):
    response = ua.PublishResponse()
    response.Parameters = ua.PublishResult(
        1, [4, 5], False, ua.NotificationMessage(5, NotificationData=[*notifications])
    )
    return struct_to_binary(response)


@settings(max_examples=150)
@given(st.lists(st.builds(ua.DataValue, VARIANTS, STATUSES, STAMPS, STAMPS, PICOS, PICOS), max_size=5))
def test_the_quick_reader_agrees_with_asyncua(values):
    body = published(
        ua.DataChangeNotification([ua.MonitoredItemNotification(*each) for each in enumerate(values)])
    )
    (theirs,) = from_binary(ua.PublishResponse, Buffer(body)).Parameters.NotificationMessage.NotificationData
    expected = [(item.ClientHandle, raw_of(item.Value)) for item in theirs.MonitoredItems]
    assert repr(tuple(read_published(Buffer(body)))) == repr((5, expected))


def test_a_keep_alive_has_no_sequence_and_a_status_change_ends_the_link():
    assert read_published(Buffer(published())) == (0, [])
    with pytest.raises(ConnectionError):
        read_published(Buffer(published(ua.StatusChangeNotification())))


@pytest.mark.parametrize(("stamp", "time"), [(9_000, 9_900), (0, 10_000), (9_100 + 7_200, 10_000)])
def test_a_stamp_is_put_on_our_clock_unless_it_is_missing_or_in_the_future(stamp, time):
    session = Session(None, Limits(1, 1, 1, 1), skew=900)
    assert session.change("n", (stamp, 1.5, 0), 10_000)[:4] == (time, "n", 1.5, Quality.GOOD)
