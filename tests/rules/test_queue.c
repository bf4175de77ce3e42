/* Requests that wait for a backend: their groups, their limit and their time-out. */
#include "rig.h"

static int waiting;

/* Stops the writer in a commit. That draw is "await 1". */
static void hold_writer(void)
{
    FAULT(FAKE_COMMIT, "FIRST", .blocks = true);
    send_off("next FIRST");
    WAIT_UNTIL(fake_state(DB).strikes == 1);
    waiting = 1;
}

static void queue(const char *command)
{
    send_off(command);
    SOON_SHOWS("backends", text("0.waiting=%d", ++waiting));
}

/* Lets the writer go on. From then on, `strikes` counts the commits that write this row. */
static void release_and_count(const char *prefix)
{
    FAULT(FAKE_COMMIT, prefix, SEQ_DONE);
}

TEST(draws_that_queue_during_a_commit_share_the_next_in_their_order)
{
    start("");
    hold_writer();
    queue("next A");
    queue("generate A size=2");
    queue("next B");
    queue("next A key=k");
    release_and_count("A");
    GIVES("await 2", "A0001");
    GIVES("await 3", "A0002,A0003");
    GIVES("await 4", "B0001");
    GIVES("await 5", "A0004");
    assert_int_equal(fake_state(DB).strikes, 1);
}

TEST(one_key_twice_in_a_group_draws_once)
{
    start("");
    hold_writer();
    queue("next A key=k");
    queue("next A key=k");
    HEAL();
    GIVES("await 2", "A0001");
    GIVES("await 3", "A0001");
    GIVES("next A", "A0002");
}

TEST(a_refusal_fails_no_neighbour_in_its_group)
{
    start("rules: [{match: NO, auto_create: false}]");
    hold_writer();
    queue("next A");
    queue("next NO");
    queue("next A");
    HEAL();
    GIVES("await 2", "A0001");
    FAILS("await 3", "not_found");
    GIVES("await 4", "A0002");
}

TEST(an_edit_keeps_its_place_and_has_a_commit_to_itself)
{
    start("");
    hold_writer();
    queue("next A");
    queue("advance A sequence=50");
    queue("next A");
    release_and_count("A");
    GIVES("await 2", "A0001");
    SHOWS("await 3", "sequence=50");
    GIVES("await 4", "A0051");
    assert_int_equal(fake_state(DB).strikes, 3);
}

TEST(a_group_holds_at_most_100000_codes)
{
    start("");
    hold_writer();
    queue("generate A size=60000");
    queue("generate A size=60000");
    release_and_count("A");
    SHOWS("await 2", "0=A0001 59999=A60000");
    SHOWS("await 3", "0=A60001 59999=A120000");
    assert_int_equal(fake_state(DB).strikes, 2);
}

TEST(a_row_that_a_group_creates_at_another_width_is_still_guarded)
{
    start("");
    GIVES("next B0000", "B00000001");
    hold_writer();
    queue("generate B size=0 length=8");
    queue("next B");
    HEAL();
    GIVES("await 2", "");
    FAILS("await 3", "overlap", "B0000");
}

TEST(two_new_rows_in_one_group_do_not_print_alike)
{
    start("series: [{name: r, pattern: 'R{yyyy}{MM}-{n:4}', restart: yearly}]");
    hold_writer();
    queue("next series=r date=2026-01-05");
    queue("next R202601-");
    HEAL();
    GIVES("await 2", "R202601-0001");
    FAILS("await 3", "overlap");
}

TEST(a_group_of_new_prefixes_that_end_in_digits_is_served_whole)
{
    start("");
    hold_writer();
    for (int i = 1; i <= 50; i++)
        queue(text("next C%06d", i));
    HEAL();
    for (int i = 1; i <= 50; i++)
        GIVES(text("await %d", i + 1), text("C%06d0001", i));
}

TEST(requests_beyond_max_waiting_are_busy_and_spend_nothing)
{
    start("backends: [{name: main, driver: memory, timeout: 60s, max_waiting: 2}]");
    hold_writer();
    queue("next A");
    FAILS("next A", "busy", "2 requests", "nothing was spent");
    SHOWS("backends", "0.waiting=2");
    HEAL();
    GIVES("await 2", "A0001");
    GIVES("next A", "A0002");
    SHOWS("backends", "0.waiting=0");
}

TEST(a_request_that_is_due_in_the_queue_is_unavailable_and_never_served)
{
    start("backends: [{name: main, driver: memory, timeout: 2s}]");
    GIVES("next A", "A0001");
    /* Nothing interrupts a driver that is connecting, so the writer never gets to the queue. */
    FAULT(FAKE_ANY, NULL, SEQ_LOST);
    SOON_SHOWS("backends", "0.up=false");
    FAULT(FAKE_CONNECT, .blocks = true);
    WAIT_UNTIL(fake_state(DB).strikes > 0);
    FAILS("next A", "unavailable", "timeout", "nothing was spent");
    HEAL();
    SOON_SHOWS("backends", "0.up=true 0.waiting=0");
    GIVES("next A", "A0002");
}

TEST(reads_go_on_while_the_writer_waits)
{
    start("");
    GIVES("next A", "A0001");
    hold_writer();
    SHOWS("info A", "sequence=1");
    SHOWS("page", "total=1");
    GIVES("preview A", "A0002");
}

TEST(draws_go_on_while_a_slow_read_waits)
{
    start("");
    GIVES("next A", "A0001");
    FAULT(FAKE_LIST, .blocks = true, .times = 1);
    send_off("page");
    WAIT_UNTIL(fake_state(DB).strikes == 1);
    GIVES("next A", "A0002");
    SHOWS("info A", "sequence=2");
    HEAL();
    SHOWS("await 1", "total=1");
}
