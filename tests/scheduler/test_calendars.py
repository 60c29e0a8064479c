"""Cron schedules across changes of daylight-saving time."""

import pendulum
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tradewind.timetables.base import TimeRestriction
from tradewind.timetables.interval import CronDataIntervalTimetable
from tradewind.timetables.trigger import CronTriggerTimetable

ZONES = ["US/Pacific", "Europe/Paris", "America/New_York", "Australia/Lord_Howe", "America/Sao_Paulo"]


def runs(timetable, start, count):
    last, limits = None, TimeRestriction(pendulum.parse(start), None, True)
    for _ in range(count):
        last = timetable.next_dagrun_info(last_automated_data_interval=last, restriction=limits).data_interval
        yield last


def test_a_range_of_hours_keeps_its_local_times():
    timetable = CronTriggerTimetable("0 7-8 * * *", timezone="US/Pacific")
    ticks = [each.end.in_timezone("US/Pacific") for each in runs(timetable, "2020-03-07T00:00Z", 6)]
    assert [(tick.day, tick.hour) for tick in ticks] == [(day, hour) for day in (7, 8, 9) for hour in (7, 8)]


def test_a_manual_run_just_after_a_skipped_tick_covers_the_day_before():
    timetable = CronDataIntervalTimetable("0 2 * * *", "America/New_York")
    interval = timetable.infer_manual_data_interval(run_after=pendulum.parse("2024-03-10T07:30Z"))
    assert interval == (pendulum.parse("2024-03-09T07:00Z"), pendulum.parse("2024-03-10T07:00Z"))


@pytest.mark.parametrize(
    "start", ["2024-03-08", "2024-03-29", "2024-04-05", "2024-10-04", "2024-10-25", "2024-11-01"]
)
@settings(derandomize=True, max_examples=25, deadline=None)
@given(zone=st.sampled_from(ZONES), hour=st.integers(0, 3), minute=st.sampled_from([0, 15, 30]))
def test_a_daily_schedule_runs_once_each_day(start, zone, hour, minute):
    intervals = list(runs(CronDataIntervalTimetable(f"{minute} {hour} * * *", zone), start, 5))
    days = [each.start.in_timezone(zone).date() for each in intervals]
    assert days == [days[0].add(days=n) for n in range(5)]
    assert [each.end for each in intervals[:-1]] == [each.start for each in intervals[1:]]


def test_ticks_always_move_forward_when_an_hour_repeats():
    intervals = list(runs(CronDataIntervalTimetable("0 7-21 * * *", "Europe/Paris"), "2023-10-28", 45))
    assert [each.start.in_timezone("Europe/Paris").hour for each in intervals] == [*range(7, 22)] * 3
