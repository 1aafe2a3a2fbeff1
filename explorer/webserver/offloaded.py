"""One request that a request process answers, as the web process follows it.

Every request starts at once. One that proves large waits for its turn, and is then held to a
job's limits. If its sender asked for that, it also becomes a job, and the sender gets a 202.
"""

import logging
import threading
import time
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from functools import partial
from tempfile import SpooledTemporaryFile
from weakref import WeakValueDictionary

from django.db import connection as database
from django.http import FileResponse, HttpRequest, HttpResponseBase, JsonResponse
from django.urls import reverse
from rest_framework.exceptions import APIException

from explorer.access.refusals import is_for_api, refusal
from explorer.api.errors import fault
from explorer.database.faults import DATABASE_FAULTS
from explorer.jobs.api import JobSerializer
from explorer.jobs.models import RequestJob, Superseded
from explorer.jobs.queue import QueueFull
from explorer.webserver.bodies import SMALL_BODY_BYTES, Body
from explorer.webserver.messages import (
    BLOCK_BYTES,
    ProgressReport,
    ReplyHead,
    RequestHead,
    TurnWanted,
    receive_blocks,
    send_blocks,
)
from explorer.webserver.processes import POOL, RequestProcess
from explorer.webserver.turns import TICK_SECONDS, Turns
from explorer.worker.supervisor import limit_passed

logger = logging.getLogger(__name__)

STARTING = Turns(at_once=16)
# Apart, so that long imports never keep anyone from looking at a large scenario or run.
LARGE_READS, LARGE_WRITES = Turns(at_once=2), Turns(at_once=2)
MOST_LARGE = 24  # of either kind, those that wait included
PATIENCE_SECONDS = 3  # behind a read of the same subject, before progress is shown
BY_SUBJECT: WeakValueDictionary[str, Turns] = WeakValueDictionary()


class PastJobLimit(APIException):
    status_code = 413
    default_code = "too_large"


class ProcessLost(APIException):
    default_code = "server_error"
    default_detail = "The process that was answering died. The machine may be short of memory."


class OffloadedRequest:
    def __init__(self, request: HttpRequest, subject: str) -> None:
        """A read names the `subject` that it opens. A write has none."""
        self.request, self.subject = request, subject
        self.body = request.META["wsgi.input"]
        self.job: RequestJob | None = None
        self.report = ProgressReport("", 0)
        self.arrived = time.monotonic()
        self.turn_began: float | None = None
        self._response: Future[HttpResponseBase] = Future()

    def first_response(self) -> HttpResponseBase:
        """The reply, or the job that will hold it."""
        if isinstance(self.body, Body):
            self.body.outlives_request = True
        threading.Thread(target=self._run, daemon=True).start()
        return self._response.result()

    def _run(self) -> None:
        try:
            with self.body:
                response = self._exchange()
            if self.job:
                self.job.keep_reply(response)
            else:
                self._response.set_result(response)
        except Superseded:
            self._fail(409, "cancelled", "It was cancelled.")
        except APIException as error:
            self._fail(error.status_code, error.default_code, str(error))
        except Exception as error:
            status, code, message = fault(error)
            if status == 500:
                logger.error("A request failed", exc_info=error)
            self._fail(status, code, message)
        finally:
            database.close()

    def _fail(self, status: int, code: str, message: str) -> None:
        if not self._response.done():
            self._response.set_result(refusal(self.request, status, code, message))
        if self.job:
            with suppress(*DATABASE_FAULTS):  # then it fails as abandoned
                self.job.fail(message)

    def _exchange(self) -> FileResponse:
        with ExitStack() as held, ExitStack() as starting:
            if self.subject:  # in turn, so that one process opens it and the rest find it open
                same_subject = BY_SUBJECT.setdefault(self.subject, Turns(1))
                held.enter_context(same_subject.take(self._wait_behind_another))
            if int(self.request.META.get("CONTENT_LENGTH") or 0) > SMALL_BODY_BYTES:
                self._wait_for_turn(held)
            else:
                starting.enter_context(STARTING.take(self._tick))
            process = held.enter_context(POOL.lend(self.subject))
            try:
                self._send(process)
                while not isinstance(message := self._receive(process), ReplyHead):
                    if isinstance(message, TurnWanted):
                        starting.close()
                        self._wait_for_turn(held)
                        process.pipe.send(None)
                    else:
                        self.report = message
                response = read_reply(message, process)
            except (EOFError, ConnectionError):
                raise ProcessLost from None
            if self.turn_began or process.is_large():
                process.subject = self.subject
                if not self.subject:
                    process.stop()  # which gives its memory back
            return response

    def _send(self, process: RequestProcess) -> None:
        plain = {k: v for k, v in self.request.META.items() if isinstance(v, str | bool | tuple)}
        process.pipe.send(RequestHead(plain, has_turn=bool(self.turn_began)))
        send_blocks(process.pipe, iter(partial(self.body.read, BLOCK_BYTES), b""))
        self.body.close()

    def _receive(self, process: RequestProcess) -> TurnWanted | ProgressReport | ReplyHead:
        while True:
            arrived = process.pipe.poll(TICK_SECONDS)
            if self.turn_began:
                self._tick()
                if limit := limit_passed(process.process, time.monotonic() - self.turn_began):
                    raise PastJobLimit(f"It passed the {limit}, and was stopped.")
            if arrived:
                return process.pipe.recv()  # type: ignore[no-any-return]

    def _wait_for_turn(self, held: ExitStack) -> None:
        turns = LARGE_READS if self.subject else LARGE_WRITES
        if len(turns.queue) >= MOST_LARGE:
            raise QueueFull(f"{MOST_LARGE} large requests are under way. Try again in a while.")
        self._become_job()
        report, self.report = self.report, ProgressReport("Waiting for other large requests", 0)
        held.enter_context(turns.take(self._tick))
        self.report, self.turn_began = report, time.monotonic()

    def _wait_behind_another(self) -> None:
        if time.monotonic() - self.arrived > PATIENCE_SECONDS:
            self._become_job()
        self._tick()

    def _become_job(self) -> None:
        wanted = "respond-async" in self.request.headers.get("Prefer", "")
        if wanted and is_for_api(self.request) and not self.job:
            with suppress(OSError):  # on a full disk it can still be answered, without a job
                self.job = RequestJob.start()
                self._response.set_result(accepted(self.job))

    def _tick(self) -> None:
        """Raises if nobody wants the reply any more. A write goes on without its sender."""
        if self.job:
            self.job.report(*self.report)
        elif self._changes_nothing() and self.request.META["waitress.client_disconnected"]():
            raise Superseded

    def _changes_nothing(self) -> bool:
        return bool(self.subject) or self.request.path == reverse("scenario-validate")


def accepted(job: RequestJob) -> HttpResponseBase:
    headers = {"Location": reverse("job-detail", args=[job.pk])}
    headers["Preference-Applied"] = "respond-async"
    return JsonResponse(JobSerializer(job).data, status=202, headers=headers)


def read_reply(head: ReplyHead, process: RequestProcess) -> FileResponse:
    """A long reply goes through a temporary file, which frees the process from a slow reader."""
    content = SpooledTemporaryFile(BLOCK_BYTES)  # noqa: SIM115  the response closes it
    for block in receive_blocks(process.pipe):
        content.write(block)
    content.seek(0)
    response = FileResponse(content, status=head.status)
    for name, value in head.headers:
        if name == "Set-Cookie":
            response.cookies.load(value)
        else:
            response[name] = value
    return response
