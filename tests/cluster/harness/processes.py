"""Starting real processes on loopback, waiting on conditions, and leaving nothing behind."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

PATIENCE = 180  # only a failing test waits this long
BIN = Path(sys.executable).parent
PATH = f"{BIN}{os.pathsep}{os.environ['PATH']}"


def until(condition, what, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            pytest.fail(f"never happened: {what}")
        time.sleep(0.05)
    return value


def require(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        pytest.skip(f"not installed: {', '.join(missing)} (see .ci/tools)")


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def listening(processes):
    """The addresses on which these processes accept connections."""
    connections = [connection for process in processes for connection in process.net_connections("inet")]
    return [connection.laddr for connection in connections if connection.status == psutil.CONN_LISTEN]


class Program:
    """A process, with its output in a file. Leaving the block kills it and its descendants."""

    def __init__(self, command, log, env=None, cwd=None):
        self.log = Path(log)
        with self.log.open("wb") as file:
            self.process = subprocess.Popen(
                [str(part) for part in command],
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                env={**(os.environ if env is None else env), "PATH": PATH},
                cwd=cwd or self.log.parent,
                start_new_session=True,
            )

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    def family(self):
        with suppress(psutil.NoSuchProcess):
            if self.process.poll() is None:
                parent = psutil.Process(self.process.pid)
                return [parent, *parent.children(recursive=True)]
        return []

    def until(self, condition, what):
        """Like `until`, but it fails at once if the program ends first."""

        def check():
            ended = self.process.poll() is not None
            value = condition()
            assert value or not ended, f"ended before {what}:\n{self.output[-4000:]}"
            return value

        return until(check, f"{what} (see {self.log})")

    def wait(self):
        return self.process.wait(PATIENCE)

    def succeed(self):
        assert self.wait() == 0, self.output[-4000:]

    def kill(self):
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
