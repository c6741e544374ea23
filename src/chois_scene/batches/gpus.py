"""One worker for each GPU."""


def gpu_count() -> int:
    import torch

    return torch.cuda.device_count()


def own_device() -> str:
    """This worker's device. Numbered workers, as in a local cluster, take their machine's GPUs in turn."""
    count = gpu_count()
    return f"cuda:{_worker_number() % count}" if count else "cpu"


def _worker_number() -> int:
    from distributed import get_worker

    try:
        return int(get_worker().name)
    except ValueError:  # outside a cluster, or named for its address
        return 0
