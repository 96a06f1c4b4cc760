import io
import zipfile

import dense_unit
import numpy as np
import pytest
from plants import dense_history, dense_model

from oss_desktop.sdk import Model, Refusal, Table
from oss_desktop.sdk.plain import pack, to_plain
from oss_desktop.training.train import Recipe, train


def test_the_same_data_and_seed_give_the_same_file():
    assert train(dense_unit.UNIT, dense_history(60), Recipe()).model.content == dense_model().content


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-40], lambda b: b"", lambda b: b[:100] + bytes(50) + b[150:]]
)
def test_a_damaged_model_is_refused_by_name(damage):
    with pytest.raises(Refusal, match=r"old\.ossmodel is damaged"):
        Model.from_content(damage(dense_model().content), "old.ossmodel")


def test_a_newer_format_is_refused():
    with pytest.raises(Refusal, match="newer model format 2"):
        Model.from_content(pack({**to_plain(dense_model()), "format": 2}), "new.ossmodel")


def test_a_pickled_array_is_never_opened():
    content, array = io.BytesIO(), io.BytesIO()
    np.save(array, np.array([{}], object), allow_pickle=True)
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("a.npy", array.getvalue())
        archive.writestr(
            "manifest.json", '{"format": 1, "unit": "u", "method": "m", "parameters": {"$array": "a.npy"}}'
        )
    with pytest.raises(Refusal, match="damaged"):
        Model.from_content(content.getvalue(), "m")


def test_text_in_a_table_stays_text_in_a_spreadsheet():
    table = Table("", ("=a",), (("@b",), ("-1.5",), ("-1+1",), (-2,)))
    assert table.as_csv().split() == ["'=a", "'@b", "-1.5", "'-1+1", "-2"]
