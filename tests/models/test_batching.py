import numpy as np

from painmodels.batching import Ask, run_together
from painmodels.bundle import Network


def job(value, *networks):
    rows = np.array([[value]])
    for network in networks:
        (rows,) = yield Ask(network, rows)
    return 100 // rows.item()


def test_stragglers_catch_up_and_each_job_gets_its_own_rows():
    calls = []

    def double(network, rows):
        calls.append((network, len(rows)))
        return [2 * rows]

    usual = (Network.FACE, Network.SAFEPA)
    jobs = [job(1, *usual), job(2, Network.DETECTOR, *usual), job(5, *usual), job(0, *usual)]
    *results, failure = run_together(double, jobs)
    assert results == [25, 6, 5]
    assert isinstance(failure, ZeroDivisionError)
    assert calls == [(Network.DETECTOR, 1), (Network.FACE, 4), (Network.SAFEPA, 4)]


def test_a_network_that_fails_spoils_only_the_jobs_that_asked_it():
    def run(network, rows):
        if network is Network.DETECTOR:
            raise RuntimeError("out of memory")
        return [rows]

    failure, result = run_together(run, [job(1, Network.DETECTOR), job(4, Network.FACE)])
    assert (str(failure), result) == ("out of memory", 25)
