import pytest

from oss_desktop.sdk import Refusal, read_toml

WRONG = {
    "dotted key": ("a." * 200_000 + "a = 1", "nested"),
    "dotted header": ("[" + '"a" . ' * 200_000 + "a]", "nested"),
    "tables": ("a = " + "{a = " * 50 + "1" + "}" * 50, "nested"),
    "arrays": ("a = " + "[" * 5_000, "nested"),
    "null": ('model = "\\u0000"', "u0000"),
    "large": ("#" * 5_000_001, "5 MB"),
    "syntax": ("a = \nb = 1", "line 1"),
}


@pytest.mark.parametrize("kind", WRONG)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, kind):
    text, cause = WRONG[kind]
    (path := tmp_path / "f.toml").write_text(text)
    with pytest.raises(Refusal, match=cause):
        read_toml(path)


def test_many_dots_that_nest_nothing_are_read(tmp_path):
    (path := tmp_path / "f.toml").write_text(f"a = {[0.5] * 100}\r\n", "utf-8-sig", newline="")
    assert read_toml(path) == {"a": [0.5] * 100}
