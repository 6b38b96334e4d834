"""Runs tasks as soon as those that they wait for are done, several at a time."""

from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from graphlib import TopologicalSorter
from threading import Condition
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_BETWEEN_INTERRUPTS = 0.02


@dataclass(frozen=True)
class Task:
    run: Callable[[], object]
    after: Collection[str] = ()
    """The names of the tasks that it waits for. Other names are ignored."""


class Workers:
    """What the tasks run on. This kind takes one at a time."""

    most = 1

    def has_room(self) -> bool:
        """Whether a task may start beside those that are running."""
        return True

    def rest(self) -> None:
        """Called between tasks, while none is running."""

    def interrupt(self) -> None:
        """Make the running tasks fail soon. Called again and again until they have."""


class _Crew:
    """Counts running tasks itself, since Ctrl-C can come before the pool has noted one."""

    def __init__(self) -> None:
        self._changed = Condition()
        self._running = 0
        self._is_stopped = False

    def run(self, task: Task) -> None:
        with self._changed:
            if self._is_stopped:
                return
            self._running += 1
        try:
            task.run()
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify()

    def stop(self, interrupt: Callable[[], None]) -> None:
        with self._changed:
            self._is_stopped = True
            # Once is not enough: a task may be between two statements.
            while self._running:
                interrupt()
                self._changed.wait(_SECONDS_BETWEEN_INTERRUPTS)


def run_tasks(
    tasks: Mapping[str, Task],
    workers: Workers,
    *,
    on_start: Callable[[str], None] = lambda _: None,
    one_at_a_time: bool = False,
) -> None:
    """Each task must come after those that it waits for. Of the ready ones, the first starts.

    `on_start` is called in the caller's thread. A failure or Ctrl-C stops the other tasks too.
    """
    if one_at_a_time or workers.most == 1 or len(tasks) < 2:
        for name, task in tasks.items():
            workers.rest()
            on_start(name)
            task.run()
        return

    places = {name: place for place, name in enumerate(tasks)}
    graph = TopologicalSorter({name: tasks.keys() & task.after for name, task in tasks.items()})
    graph.prepare()
    ready: list[str] = []
    running: dict[Future[None], str] = {}
    crew = _Crew()
    with ThreadPoolExecutor(workers.most) as pool:
        try:
            while graph.is_active():
                ready = sorted((*ready, *graph.get_ready()), key=places.__getitem__)
                if not running:
                    workers.rest()
                while ready and len(running) < workers.most and (not running or workers.has_room()):
                    name = ready.pop(0)
                    on_start(name)
                    running[pool.submit(crew.run, tasks[name])] = name
                for finished in wait(running, return_when=FIRST_COMPLETED).done:
                    finished.result()
                    graph.done(running.pop(finished))
        finally:
            crew.stop(workers.interrupt)


def side_by_side(
    call: Callable[[Item], Result], items: Iterable[Item], workers: Workers
) -> list[Result]:
    """Like `map`, for calls that do not depend on each other."""
    results: dict[int, Result] = {}

    def run(place: int, item: Item) -> None:
        results[place] = call(item)

    tasks = {str(place): Task(partial(run, place, item)) for place, item in enumerate(items)}
    run_tasks(tasks, workers)
    return [results[place] for place in range(len(tasks))]
