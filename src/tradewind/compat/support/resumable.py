"""Lets an operator's retry rejoin the remote job that an earlier try submitted."""

import logging
from abc import ABC, abstractmethod
from typing import Any

log = logging.getLogger("airflow.task")


class ResumableJobMixin(ABC):
    external_id_key = "remote_job_id"

    def __init__(self, *, durable: bool = True, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.durable = durable

    def execute_resumable(self, context: Any) -> Any:
        store = context.get("task_state_store") if self.durable else None
        job = None if store is None else store.get(self.external_id_key)
        status = None if job is None else self.get_job_status(job, context)
        if status is not None and self.is_job_active(status):
            log.info("Rejoining the job %s, which is %s.", job, status)
        elif status is not None and self.is_job_succeeded(status):
            return self.get_job_result(job, context)
        else:
            job = self.submit_job(context)
            if store is not None and job is not None:
                store.set(self.external_id_key, job)
        self.poll_until_complete(job, context)
        return self.get_job_result(job, context)

    @abstractmethod
    def submit_job(self, context: Any) -> Any: ...

    @abstractmethod
    def get_job_status(self, external_id: Any, context: Any) -> str: ...

    @abstractmethod
    def is_job_active(self, status: str) -> bool: ...

    @abstractmethod
    def is_job_succeeded(self, status: str) -> bool: ...

    @abstractmethod
    def poll_until_complete(self, external_id: Any, context: Any) -> None: ...

    @abstractmethod
    def get_job_result(self, external_id: Any, context: Any) -> Any: ...
