"""How Dask is configured on the clusters that we start, here or on Kubernetes."""

MEMORY_PER_WORKER = 2**30
LEAST_MEMORY_PER_WORKER = 2**28

DASK_CONFIG: dict[str, object] = {
    # These three go by resident memory, which counts mapped shards. The kernel can drop those pages at will,
    # and a paused worker would never resume. Results still spill, by their own size.
    "distributed.worker.memory.spill": False,
    "distributed.worker.memory.pause": False,
    "distributed.worker.memory.terminate": False,
    # Every task that a dying worker held is charged with the death.
    "distributed.scheduler.allowed-failures": 5,
    # Tasks are few and long: one that waited on a busy worker would leave another idle at the end of each stage.
    "distributed.scheduler.worker-saturation": 1.0,
    # Stages are short, so an idle worker must find work soon.
    "distributed.scheduler.work-stealing-interval": "100ms",
}

# glibc would hand each large array back to the system and fault the next one in afresh, page by page.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**26), "MALLOC_TRIM_THRESHOLD_": str(2**28)}

# Dask supplies the parallelism.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
