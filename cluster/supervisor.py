"""The parent of the local workers: it imports once, forks them, and replaces those that die.

Its arguments are modules to import. It reads one line of JSON, the order, from standard input, and kills the workers
when more follows or it closes: so they never outlive the client, however the client ends.
"""

import asyncio
import gc
import importlib
import json
import logging
import multiprocessing
import multiprocessing.connection
import os
import shutil
import sys
import threading
from multiprocessing.process import BaseProcess
from typing import Any

# A worker that cannot start would otherwise be replaced without end.
CANNOT_START = 78


def main(preload: list[str]) -> None:
    gc.disable()
    for module in ("distributed", *preload):
        importlib.import_module(module)
    gc.freeze()  # what was imported is never garbage, and pages that no collection touches stay shared
    gc.set_threshold(20_000)  # a piece of JSON makes thousands of records and no garbage
    gc.enable()
    if line := sys.stdin.readline().strip():
        order = json.loads(line)
        supervise(order)
        shutil.rmtree(order["scratch"], ignore_errors=True)  # a killed client cannot
    os._exit(0)  # unloading the libraries would take longer than the rest of the shut-down


def supervise(order: dict[str, Any]) -> None:
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")

    def start() -> BaseProcess:
        worker = context.Process(target=work, args=(order,))
        worker.start()
        return worker

    client = _closing_of_stdin()
    workers = [start() for _ in range(order["workers"])]
    try:
        while workers and client not in multiprocessing.connection.wait([client, *(w.sentinel for w in workers)]):
            for worker in [worker for worker in workers if not worker.is_alive()]:
                workers.remove(worker)
                if worker.exitcode not in (0, CANNOT_START):
                    print(f"A worker died (status {worker.exitcode}); starting another.", file=sys.stderr)
                    workers.append(start())
    finally:
        for worker in workers:
            worker.kill()
        for worker in workers:
            worker.join()


def _closing_of_stdin() -> Any:
    """Something to wait on that is ready once the client hangs up."""
    if sys.platform != "win32":
        return sys.stdin.fileno()
    closed, closing = multiprocessing.Pipe(duplex=False)
    threading.Thread(target=lambda: (sys.stdin.readline(), closing.close()), daemon=True).start()
    return closed


def work(order: dict[str, Any]) -> None:
    import dask
    from distributed import Worker

    async def serve() -> None:
        try:
            worker = await Worker(order["scheduler"], local_directory=order["scratch"], **order["options"])
        except Exception as error:
            print(f"A worker could not start: {error.__cause__ or error}", file=sys.stderr)
            os._exit(CANNOT_START)
        await worker.finished()
        os._exit(0)

    threading.Thread(target=_exit_with_parent, daemon=True).start()
    dask.config.set(order["config"])
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # the client reports a task's failure
    asyncio.run(serve())


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1:])
