"""Finds when each answered offer was sent, and so how long the framework held it."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from allocator.importers.master.histogram import Histogram

MOST_OUTSTANDING = 200_000
ANSWERS_AT_ONCE = 5_000
MOST_SENDINGS = 50_000


class NamedOffers:
    """From Mesos 1.7 the line that sends offers has their ids."""

    def __init__(self) -> None:
        self._sent: dict[int, float] = {}

    def send(self, ids: Sequence[str], time: float) -> None:
        sent = self._sent
        for id in ids:
            sent[hash(id)] = time
        if len(sent) > MOST_OUTSTANDING:  # the oldest were most likely rescinded
            self._sent = dict(islice(sent.items(), len(sent) - MOST_OUTSTANDING // 2, None))

    def answer(self, id: str, time: float, holds: Histogram) -> None:
        if (sent := self._sent.pop(hash(id), None)) is not None:
            holds.add(held(sent, time))


class Sending(NamedTuple):
    first: int
    """How many offers the log had sent before it."""
    offers: int
    time: float
    holds: Histogram
    """Its framework's, which also tells whose it is."""


class OfferAnswer(NamedTuple):
    number: int
    """The one that its id ends in."""
    sent_so_far: int
    time: float
    holds: Histogram
    oldest_unanswered: float | None


class CountedOffers:
    """Before Mesos 1.7 that line only counts them.

    Pairing each answer with the oldest unanswered offer goes wrong for good once an offer is
    rescinded, or was sent before the log begins. But a master numbers its offers as it sends
    them, so the log's k-th offer has the number k plus some offset. The offset is the one under
    which answers come from the frameworks that got the offers. If none fits, as when lines were
    filtered out, the oldest unanswered offer has to do.
    """

    def __init__(self) -> None:
        self.sent = 0
        self._sendings: list[Sending] = []
        self._answers: list[OfferAnswer] = []
        self._unanswered: defaultdict[Histogram, deque[list[float]]] = defaultdict(deque)
        self._master = ""
        self._offset: int | None = None

    def send(self, count: int, time: float, holds: Histogram) -> None:
        if not count:
            return
        self._sendings.append(Sending(self.sent, count, time, holds))
        self.sent += count
        self._unanswered[holds].append([time, count])
        if len(self._sendings) > MOST_SENDINGS:
            self.settle()
            del self._sendings[: MOST_SENDINGS // 2]
            self._forget_before(self._sendings[0].time)

    def answer(self, id: str, time: float, holds: Histogram) -> None:
        master, _, number = id.rpartition("O")
        if master != self._master or len(self._answers) >= ANSWERS_AT_ONCE:
            self.settle()
            if master != self._master:  # a new leader counts from 0
                self._master, self._offset = master, None
        oldest = None
        if queue := self._unanswered.get(holds):
            oldest = queue[0][0]
            queue[0][1] -= 1
            if not queue[0][1]:
                queue.popleft()
        if number.isdecimal() and len(number) < 19:
            self._answers.append(OfferAnswer(int(number), self.sent, time, holds, oldest))
        elif oldest is not None:
            holds.add(held(oldest, time))

    def settle(self) -> None:
        """Adds the answers so far to their frameworks' holds."""
        answers, self._answers = self._answers, []
        if not answers:
            return
        times = self._by_number(answers) or [answer.oldest_unanswered for answer in answers]
        for answer, sent in zip(answers, times, strict=True):
            if sent is not None:
                answer.holds.add(held(sent, answer.time))

    def _by_number(self, answers: list[OfferAnswer]) -> list[float | None]:
        """When each was sent, or nothing if no offset fits."""
        if_first_was_answered = min(answer.number for answer in answers)
        if_latest_was_answered = max(answer.number - answer.sent_so_far + 1 for answer in answers)
        best: dict[OfferAnswer, int] = {}
        for offset in (self._offset, if_first_was_answered, if_latest_was_answered):
            if offset is not None and offset >= if_latest_was_answered and len(best) < len(answers):
                places = self._places(answers, offset)
                if len(places) > max(len(best), len(answers) // 2):
                    best, self._offset = places, offset
        if not best:
            return []
        return [self._sendings[best[each]].time if each in best else None for each in answers]

    def _places(self, answers: list[OfferAnswer], offset: int) -> dict[OfferAnswer, int]:
        """Which sending each answers, or nothing if the offset cannot be right."""
        firsts = [sending.first for sending in self._sendings]
        places, of_others = {}, 0
        by_framework = defaultdict(list)
        for answer in answers:
            if (place := bisect_right(firsts, answer.number - offset) - 1) < 0:
                continue  # sent before the log begins
            if self._sendings[place].holds is answer.holds:
                places[answer] = place
                by_framework[answer.holds].append(place)
            else:
                of_others += 1
        # Between a framework's first and last answered sending, most of its offers get an answer.
        inner = {holds: range(min(own) + 1, max(own)) for holds, own in by_framework.items()}
        sent = sum(s.offers for n, s in enumerate(self._sendings) if n in inner.get(s.holds, ()))
        answered = sum(place in inner[answer.holds] for answer, place in places.items())
        return places if of_others <= len(answers) // 10 and answered >= 0.75 * sent else {}

    def _forget_before(self, time: float) -> None:
        for holds, queue in list(self._unanswered.items()):
            while queue and queue[0][0] < time:
                queue.popleft()
            if not queue:
                del self._unanswered[holds]


def held(sent: float, answered: float) -> float:
    return max(round(answered - sent, 4), 0.0)
