from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from allocator.simulation import history


@given(st.lists(st.dictionaries(st.sampled_from("abcdefg"), st.integers(0, 2)), max_size=40))
def test_a_history_reads_the_same_by_round_and_by_subject(rounds):
    with patch.multiple(history, BAND=2, LEAST_CHANGES=3, CHANGES_PER_SUBJECT=1):
        chunks, states = {}, [{}]
        writer = history.HistoryWriter("rows", chunks)
        for round, rows in enumerate(rounds, start=1):
            for subject, row in rows.items():
                writer.put(round, subject, [row])
            writer.end_round(round)
            states.append(states[-1] | rows)
        reader = history.History(writer.close(), lambda names: chunks, int)

        for round in range(1, len(states)):
            assert reader.at(round) == [states[round].get(each) for each in reader.subjects]
            odd = range(1, len(reader.subjects), 2)
            assert reader.at(round, odd) == reader.at(round)[1::2]
        for subject in reader.subjects:
            rows = [state.get(subject) for state in states]
            changes = [(n, rows[n]) for n in range(1, len(rows)) if rows[n] != rows[n - 1]]
            assert reader.of(subject) == changes
