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


def test_a_pickled_array_is_never_opened(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(np, "save", lambda file, array, allow_pickle, save=np.save: save(file, array))
        content = pack({**to_plain(dense_model()), "format": 1, "parameters": np.array([{}], object)})
    with pytest.raises(Refusal, match="damaged") as refused:
        Model.from_content(content, "m")
    assert "pickle" in str(refused.value.__cause__)


def zipped_again(edit):
    content = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(dense_model().content)) as old, zipfile.ZipFile(content, "w") as new:
        new.mkdir("arrays")
        for name in reversed(old.namelist()):
            new.writestr(name, edit(old.read(name)))
    return content.getvalue()


def test_a_model_zipped_again_opens_unless_it_was_edited():
    assert Model.from_content(zipped_again(bytes), "m").scores == dense_model().scores
    with pytest.raises(Refusal, match="edited"):
        Model.from_content(zipped_again(lambda member: member.replace(b'"seed": 0', b'"seed": 1')), "m")


def test_text_in_a_table_stays_text_in_a_spreadsheet():
    table = Table("", ("=a",), (("@b",), ("-1.5",), ("-1+1",), (-2,)))
    assert table.as_csv().split() == ["'=a", "'@b", "-1.5", "'-1+1", "-2"]
