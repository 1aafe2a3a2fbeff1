from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.scenarios.merging import merge


def text(lines):
    return "".join(f"{line}\n" for line in lines)


texts = st.lists(st.sampled_from("abcdef"), max_size=8).map(text)


def test_edits_to_neighbouring_lines_are_both_kept():
    assert merge(text("abc"), text("Abc"), text("aBc")) == (text("ABc"), 0)


def test_edits_to_one_line_are_both_shown():
    both = ["a", "<<<<<<< yours", "x", "=======", "y", ">>>>>>> theirs", "c"]
    assert merge(text("abc"), text("axc"), text("ayc")) == (text(both), 1)


def test_adding_to_a_line_that_the_other_removed_is_a_conflict():
    assert merge(text("abc"), text("abxc"), text("ac")).conflicts == 1


def test_far_apart_edits_to_a_long_text_are_both_kept():
    lines = [str(number) for number in range(30_000)]
    merged = merge(text(lines), text(["first", *lines]), text([*lines, "last"]))
    assert merged == (text(["first", *lines, "last"]), 0)


@settings(max_examples=100)
@given(texts, texts)
def test_one_edit_or_the_same_edit_twice_is_that_edit(original, edit):
    assert merge(original, edit, original) == (edit, 0)
    assert merge(original, original, edit) == (edit, 0)
    assert merge(original, edit, edit) == (edit, 0)


@settings(max_examples=100)
@given(texts, st.lists(st.sampled_from("abcdXY")), st.lists(st.sampled_from("abcdZW")))
def test_no_new_line_is_ever_lost(original, yours, theirs):
    merged = merge(original, text(yours), text(theirs)).text
    assert [merged.count(new) for new in "XYZW"] == [(yours + theirs).count(n) for n in "XYZW"]


def test_an_edit_on_either_side_of_a_removed_line_is_kept():
    assert merge(text("abcd"), text("acd"), text("Abcd")) == (text("Acd"), 0)
    assert merge(text("abcd"), text("acd"), text("abCd")) == (text("aCd"), 0)


def test_a_line_that_git_would_take_for_binary_or_a_marker_is_only_text():
    odd = ["\0", "<<<<<<< yours"]
    assert merge(text("ab"), text([*odd, *"ab"]), text("aB")) == (text([*odd, *"aB"]), 0)
