from fuzzy_client.exports import pictures
from fuzzy_core.results import WordCount


def test_size_follows_frequency():
    drawn = pictures.layout([WordCount(f"word{number}", 200 // number) for number in range(1, 51)])
    sizes = [float(size) for _, _, size, _ in drawn]
    assert (len(sizes), sizes) == (50, sorted(sizes, reverse=True))
    assert sizes[0] > 3 * sizes[-1]
