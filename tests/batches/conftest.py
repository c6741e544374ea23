from random import Random

import pytest


@pytest.fixture(scope="session")
def simulate():
    """Runs a source's jobs so that they end in a random order. `ending` gives each job's entry from its first one."""

    def entries(source, workers, ending, earlier=(), stop_after=None):
        running, ended, rng = [], list(earlier), Random(workers)
        for entry in earlier:
            source.job_ended(entry)
        while len(ended) != stop_after:
            while len(running) < workers and (job := source.next_job()):
                running.append(job.entry)
            if not running:
                break
            ended.append(ending(running.pop(rng.randrange(len(running)))))
            source.job_ended(ended[-1])
        return sorted(ended, key=lambda entry: entry.job)

    return entries
