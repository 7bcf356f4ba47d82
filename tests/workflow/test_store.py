import numpy as np
import pytest

from crossexam import store
from crossexam.errors import UserError


def test_equal_values_are_equal_bytes_whether_or_not_they_share_parts(tmp_path):
    part = ["a", np.arange(3.0)]
    store.save(tmp_path / "shared", [part, part])
    store.save(tmp_path / "apart", [part, ["a", np.arange(3.0)]])
    assert (tmp_path / "shared").read_bytes() == (tmp_path / "apart").read_bytes()
    assert store.load(tmp_path / "shared")[1][1].tolist() == [0, 1, 2]


def test_no_cut_or_changed_byte_is_misread(tmp_path):
    path = tmp_path / "fit.pickle"
    store.save(path, {"mean": 1.5})
    whole = path.read_bytes()
    for at in range(len(whole)):
        for broken in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            path.write_bytes(broken)
            with pytest.raises(UserError, match="was damaged and has been removed"):
                store.load(path)
            assert not path.exists()


def test_a_failed_write_keeps_the_old_file(tmp_path):
    store.save_json(tmp_path / "summary.json", {"n": 1})
    with pytest.raises(ValueError, match="JSON"):
        store.save_json(tmp_path / "summary.json", {"n": float("nan")})
    assert [store.load_json(path) for path in tmp_path.iterdir()] == [{"n": 1}]
