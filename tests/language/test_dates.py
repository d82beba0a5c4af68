from datetime import date, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from journeyman.language.dates import as_of, due_in

# Already Thursday in UTC.
WEDNESDAY = datetime(2026, 2, 25, 23, 30, tzinfo=timezone(timedelta(hours=-8)))


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("tomorrow", "02-26"),
        ("by EOD", "02-25"),
        ("by end of day tomorrow", "02-26"),
        ("the day after tomorrow", "02-27"),
        ("by Friday", "02-27"),
        ("by Fri", "02-27"),
        ("next Friday", "03-06"),
        ("Friday next week", "03-06"),
        ("a week on Friday", "03-06"),
        ("on Monday", "03-02"),
        ("next Monday", "03-02"),
        ("by Wednesday", "03-04"),
        ("by the end of the week", "02-27"),
        ("next week", "03-06"),
        ("by the end of the month", "02-28"),
        ("end of next month", "03-31"),
        ("by the end of April", "04-30"),
        ("by end of Q2", "06-30"),
        ("by 4 March", "03-04"),
        ("on Friday, March 13th", "03-13"),
        ("by the 3rd.", "03-03"),
        ("in two weeks", "03-11"),
        ("within 3 working days", "03-02"),
        ("by 2026-03-04", "03-04"),
        ("by 13/03/2026", "03-13"),
        ("by 3/13", "03-13"),
        ("send Monday's figures by Friday", "02-27"),
        ("start on Monday and finish by 9 March", "03-09"),
    ],
)
def test_a_due_date_is_read_in_the_writers_own_calendar(text, day):
    assert due_in(text, WEDNESDAY) == date.fromisoformat(f"2026-{day}")


@pytest.mark.parametrize(
    "text",
    [
        "by 03/04/2026",
        "by 4.3.2026",
        "by 31 June",
        "last Friday",
        "every Monday",
        "soon",
        "all 3 may be late",
        "version 3.13",
        "on 2 February",
        "the 2nd draft",
    ],
)
def test_what_sets_no_one_day_gives_none(text):
    assert due_in(text, WEDNESDAY) is None


def test_a_date_without_a_year_may_be_next_years():
    assert due_in("by 15 January", WEDNESDAY.replace(month=12)) == date(2027, 1, 15)


@pytest.mark.parametrize(
    ("question", "day"),
    [
        ("Who supplies pallets as of March?", "2026-03-31"),
        ("Who supplies pallets, as of May?", "2026-05-31"),
        ("Who supplies pallets as of June?", "2025-06-30"),
        ("As of March 2024, Who supplies pallets?", "2024-03-31"),
        ("Who supplies pallets back in January 2026?", "2026-01-31"),
        ("Who supplies pallets (as of 2026-03-04)?", "2026-03-04"),
        ("Who supplies pallets as of 4 March?", "2026-03-04"),
        ("Who supplies pallets as of December 24th?", "2025-12-24"),
        ("Who supplies pallets back in 2024?", "2024-12-31"),
        ("Who supplies pallets as of last month?", "2026-04-30"),
        ("Who supplies pallets as of the end of Q1?", "2026-03-31"),
        ("Who supplies pallets as of two weeks ago?", "2026-04-29"),
    ],
)
def test_as_of_gives_the_end_of_the_latest_such_period(question, day):
    assert as_of(question, date(2026, 5, 13)) == ("Who supplies pallets?", date.fromisoformat(day))


@pytest.mark.parametrize(
    "question",
    [
        "What did we decide in March?",
        "Is Bo back in the office?",
        "Rates as of 03/04/2026?",
        "Is Bo back on Monday?",
        "Will Bo be back in June?",
    ],
)
def test_a_question_without_a_clear_time_is_left_whole(question):
    assert as_of(question, date(2026, 5, 13)) == (question, None)


WORDS = (
    "by as of end the next last in 0 31 99 999 0000 9999 2026-13-40 1/0 feb May Friday working days weeks months ago q4"
)


@given(st.lists(st.sampled_from(WORDS.split()), max_size=8).map(" ".join), st.datetimes())
def test_no_wording_and_no_date_breaks_the_reading(text, written):
    due_in(text, written)
    as_of(text, written.date())


def test_on_a_sunday_this_week_is_the_coming_one():
    assert due_in("this week", WEDNESDAY + timedelta(days=4)) == date(2026, 3, 6)
