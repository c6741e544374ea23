import pytest

from chois_scene.errors import InputError
from chois_scene.io.runs.index import INDEX, Entry, append_entry, mend_index, read_index


def entry(job):
    return Entry(job, "carry the\nchaise  près", "apartment", 3, "key", [], "refused", "why")


def test_entries_come_back_in_the_order_of_their_jobs(tmp_path):
    for job in ("1000000", "000002", "999999"):
        append_entry(tmp_path, entry(job))
    assert read_index(tmp_path) == [entry("000002"), entry("999999"), entry("1000000")]


def test_a_line_cut_anywhere_is_left_out_and_the_index_can_go_on(tmp_path):
    append_entry(tmp_path, entry("000001"))
    first = (tmp_path / INDEX).read_bytes()
    append_entry(tmp_path, entry("000002"))
    both = (tmp_path / INDEX).read_bytes()
    for cut in range(len(first), len(both) - 1, 7):
        (tmp_path / INDEX).write_bytes(both[:cut])
        assert read_index(tmp_path) == [entry("000001")]
        mend_index(tmp_path)
        append_entry(tmp_path, entry("000002"))
        assert (tmp_path / INDEX).read_bytes() == both


@pytest.mark.parametrize(
    ("line", "message"), [("{oops", "Line 1 .* damaged"), ("[]", "damaged"), ('{"format": 2}', "Upgrade")]
)
def test_a_damaged_or_newer_line_is_named(tmp_path, line, message):
    (tmp_path / INDEX).write_text(line + "\n")
    with pytest.raises(InputError, match=message):
        read_index(tmp_path)
