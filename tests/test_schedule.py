import random
import threading

import pytest

from sayan.schedule import Task, Workers, run_tasks, side_by_side

PATIENCE = 30


class Several(Workers):
    most = 3

    def __init__(self):
        self.interrupted = threading.Event()

    def interrupt(self):
        self.interrupted.set()


@pytest.mark.parametrize("seed", range(20))
def test_each_task_runs_once_and_after_those_that_it_waits_for(seed):
    chance, done, tasks = random.Random(seed), [], {}
    for name in "abcdefghijkl":
        after = [earlier for earlier in tasks if chance.random() < 0.3]
        tasks[name] = Task(lambda name=name: done.append(name), [*after, "no such task"])

    run_tasks(tasks, Several(), on_start=lambda _: None)

    assert sorted(done) == list(tasks)
    for name, task in tasks.items():
        assert set(task.after[:-1]) <= set(done[: done.index(name)])


def test_calls_side_by_side_give_their_results_in_order_whichever_ends_first():
    second_is_done = threading.Event()

    def call(word):
        if word == "first":
            assert second_is_done.wait(PATIENCE)
        second_is_done.set()
        return word.upper()

    assert side_by_side(call, ["first", "second"], Several()) == ["FIRST", "SECOND"]
    assert side_by_side(call, [], Several()) == []


def test_independent_tasks_run_at_the_same_time():
    meeting = threading.Barrier(2, timeout=PATIENCE)
    started = []
    run_tasks(
        {"a": Task(meeting.wait), "b": Task(meeting.wait)}, Several(), on_start=started.append
    )
    assert started == ["a", "b"]


def test_without_room_they_take_turns_and_the_workers_rest_between_them():
    events = []

    class Full(Several):
        def has_room(self):
            return False

        def rest(self):
            events.append("rest")

    tasks = {name: Task(lambda name=name: events.append(name)) for name in "ab"}
    run_tasks(tasks, Full(), on_start=lambda _: None)
    assert events == ["rest", "a", "rest", "b"]


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_a_failure_waits_for_the_running_tasks_to_stop_and_starts_no_other(error):
    workers, events, is_running = Several(), [], threading.Event()

    def long():
        is_running.set()
        events.append("interrupted" if workers.interrupted.wait(PATIENCE) else "finished")

    def failing():
        is_running.wait(PATIENCE)
        raise error

    tasks = {
        "long": Task(long),
        "failing": Task(failing),
        "later": Task(lambda: events.append("later"), ["failing"]),
    }
    with pytest.raises(error):
        run_tasks(tasks, workers, on_start=lambda _: None)
    assert events == ["interrupted"]
