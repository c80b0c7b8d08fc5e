"""`time_generation` on streams, with a scripted clock."""

from types import SimpleNamespace

import pytest
from tare.profiling import _generation, time_generation


@pytest.fixture
def stream(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(_generation, "time", SimpleNamespace(perf_counter=lambda: now[0]))

    def tokens(gaps=(2, 0.25, 0.25, 0.25, 1.25)):
        for gap in gaps:
            now[0] += gap
            yield "token"

    return tokens


def test_any_kind_of_stream_gives_the_same(stream):
    async def later():
        for token in stream():
            yield token

    for each in stream, stream(), later, later():
        timing = time_generation(each)
        assert (timing.time_to_first_token_sec, timing.tokens_per_second) == (2, 2)
        assert timing.token_percentiles_sec[50] == 0.25
        assert timing.token_percentiles_sec[99] > 1.2
    assert "2.000 s" in str(timing)


def test_what_is_no_stream_of_tokens_says_so(stream):
    assert time_generation(stream([1])).tokens_per_second is None
    with pytest.raises(ValueError, match="no tokens"):
        time_generation(stream([]))
    with pytest.raises(TypeError, match="all its tokens at once"):
        time_generation(lambda: list(stream()))
    with pytest.raises(TypeError, match="transformers model"):
        time_generation(stream, prompt_lengths=[1])
