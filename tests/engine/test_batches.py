import pytest
from hypothesis import given
from hypothesis import strategies as st

from ppbench.engine.core import Engine, _chunk_size
from ppbench.engine.step import Job, Step
from ppbench.errors import PpbenchError

STEPS = """
import torch
class Cramped:
    def __init__(self, room):
        self.room = room
    def batch(self, jobs):
        for place, job in enumerate(jobs):
            if len(jobs) > self.room and place == len(jobs) // 3:
                raise torch.OutOfMemoryError("CUDA out of memory.")
            yield job["number"], [other["number"] for other in jobs]
"""


@pytest.fixture
def batches(tmp_path, monkeypatch):
    (tmp_path / "cramped.py").write_text(STEPS)
    monkeypatch.syspath_prepend(tmp_path)

    def run(room, size):
        step = Step("Batching", "cramped:Cramped", {"room": room}, batch_size=size)
        with Engine(1, progress=False) as engine:
            jobs = [Job({"number": number}, seconds=number) for number in range(12)]
            return [stored.load() for stored in engine.map(step, jobs)]

    return run


def test_clips_of_like_length_share_a_batch(batches):
    mates = {frozenset(mates) for _, mates in batches(room=4, size=4)}
    assert mates == {frozenset(range(start, start + 4)) for start in (0, 4, 8)}


def test_a_batch_that_runs_out_of_memory_is_halved_until_it_fits(batches):
    assert [number for number, _ in batches(room=2, size=12)] == list(range(12))
    with pytest.raises(PpbenchError, match="out of memory"):
        batches(room=0, size=12)


@given(st.integers(1, 5000), st.integers(1, 64), st.integers(1, 64))
def test_a_batch_is_never_larger_than_asked(jobs, workers, batch_size):
    assert 1 <= _chunk_size(jobs, workers, batch_size) <= batch_size
