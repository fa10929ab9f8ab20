"""Runs the command line up to a point, so that a test can strike exactly there.

halt.py STAGE ARGUMENTS...     halts once that stage's tasks have finished, with the client waiting for another
halt.py move-N ARGUMENTS...    halts before the Nth move of publishing
"""

import itertools
import signal
import sys
import threading
import time

from sentimill.flows.cli import main
from sentimill.flows.progress import Stage
from sentimill.pipeline import store

point, *arguments = sys.argv[1:]
watch, move, moves = Stage.watch, store.move, itertools.count(1)


def watch_then_halt(stage, futures):
    watch(stage, futures)
    if stage._name == point:
        print("halted", flush=True)
        if "--scheduler" in arguments:  # others need those workers afterwards
            threading.Event().wait()
        watch(stage, [stage._client.submit(time.sleep, 3600)])


def halt_then_move(*urls):
    if point == f"move-{next(moves)}":
        print("halted", flush=True)
        threading.Event().wait()
    move(*urls)


Stage.watch, store.move = watch_then_halt, halt_then_move
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs inherit it ignored
main(arguments)
