import allocator


@allocator.sorter("cpu-share")
def cpu_share(claimant: allocator.Claimant) -> float:
    return claimant.share("cpus") / claimant.weight
