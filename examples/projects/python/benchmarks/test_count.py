from wordcount import count


def test_count(benchmark):
    assert benchmark(count, "to be or not to be " * 50)["be"] == 100
