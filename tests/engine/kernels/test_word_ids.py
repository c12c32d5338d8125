import numpy as np
import pytest

from fuzzy_engine.kernels.word_ids import COMMON, WordIds


@pytest.mark.parametrize("rare_share", [0, 0.01, 0.5, 1])
def test_packed_ids_read_back_as_they_were(rare_share):
    rng = np.random.default_rng(3)
    ids = rng.integers(COMMON - 3, COMMON, 2_000, np.uint32)
    ids += rng.integers(3, 1 << 20, len(ids), np.uint32) * (rng.random(len(ids)) < rare_share)
    packed, places = WordIds.pack(ids), rng.integers(0, len(ids), 500)
    assert packed[places].tolist() == ids[places].tolist()
    for stretch in (slice(None), slice(255, 700), slice(None, -1), slice(5, 5)):
        assert packed[stretch].tolist() == ids[stretch].tolist()
