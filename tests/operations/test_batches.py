import os

import pytest

from lithodask.cluster.batches import for_each
from lithodask.cluster.start import start_cluster
from lithodask.config.cluster import Cluster
from lithodask.errors import Failure


@pytest.mark.slow
def test_an_item_that_kills_the_only_worker_takes_no_other_with_it():
    def double(number):
        return 2 * number if number else os._exit(1)

    with start_cluster(Cluster(workers=1)) as client:
        results = dict(for_each(client, double, range(12)))
    assert isinstance(results.pop(0), Failure)
    assert results == {number: 2 * number for number in range(1, 12)}
