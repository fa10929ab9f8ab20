"""Dask's dashboard, loaded when someone first opens it: importing Bokeh and pandas takes longer than a small run."""

from typing import Any

from distributed import Scheduler
from distributed.diagnostics.task_stream import TaskStreamPlugin
from tornado.web import Application


class DashboardOnDemand(Application):
    """Answers nothing. The first request that reaches it adds the real dashboard, which is asked next."""

    def __init__(self, scheduler: Scheduler) -> None:
        super().__init__()
        self._waiting = [scheduler]
        scheduler.add_plugin(TaskStreamPlugin(scheduler))  # so that a late visitor sees earlier tasks too
        scheduler.http_application.add_application(self)

    def find_handler(self, request: Any, **kwargs: Any) -> Any:
        if self._waiting:
            from distributed.dashboard.scheduler import connect

            scheduler = self._waiting.pop()
            connect(scheduler.http_application, scheduler.http_server, scheduler, prefix="/")
        return None
