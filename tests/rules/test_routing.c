/* Servers whose rules differ never both draw one prefix. */
#include "restores.h"

#define TWO "backends: [{name: main, driver: memory}, {name: far, driver: memory}]\n"
#define MOVED TWO "rules: [{match: 'F*', backend: far}]\n"

TEST(a_rule_that_moves_no_sequence_needs_no_command)
{
    start("");
    DO("next A");
    start(MOVED);
    GIVES("next F", "F0001");
    GIVES("next A", "A0002");
    SHOWS("info F", "backend=far");
}

TEST(a_sequence_stays_with_the_old_rules_until_it_is_moved)
{
    start(TWO);
    DO("next F");
    start_as("b", MOVED);
    FAILS("next F", "would_repeat", "micro-seq move");
    on("a");
    GIVES("next F", "F0002");
}

TEST(a_prefix_without_a_row_goes_to_only_one_of_them)
{
    start("");
    DO("next A");
    start_as("b", MOVED);
    GIVES("next F-NEW", "F-NEW0001");
    on("a");
    FAILS("next F-NEW", "would_repeat", "micro-seq move");
    FAILS("next F-OTHER", "would_repeat", "micro-seq move");
    GIVES("next B", "B0001");
}

TEST(a_server_that_restarts_on_its_old_file_does_not_start_again)
{
    start(MOVED);
    GIVES("next F", "F0001");
    start_as("b", TWO);
    FAILS("next F", "would_repeat", "micro-seq move");
    GIVES("next F-NEW", "F-NEW0001");
    on("a");
    GIVES("next F", "F0002");
    FAILS("next F-NEW", "would_repeat", "micro-seq move");
}

TEST(creating_the_row_does_not_get_round_it)
{
    start(TWO);
    DO("generate F size=3");
    start(MOVED);
    run("create F");
    FAILS("next F", "would_repeat");
    DO("advance F sequence=2");
    FAILS("next F", "would_repeat");
    DO("advance F sequence=3");
    GIVES("next F", "F0004");
    start_as("b", TWO);
    FAILS("next F", "would_repeat");
}

TEST(a_new_default_backend_is_a_move_too)
{
    start(TWO);
    DO("next A");
    start("backends: [{name: far, driver: memory}, {name: main, driver: memory}]");
    FAILS("next A", "would_repeat", "micro-seq move");
}

TEST(the_prefixes_of_a_removed_backend_do_not_start_again)
{
    start(MOVED);
    GIVES("next F", "F0001");
    start("");
    FAILS("next F", "would_repeat", "micro-seq move");
    FAILS("next F-NEW", "would_repeat", "micro-seq move");
    GIVES("next A", "A0001");
}

TEST(nothing_is_taken_from_a_backend_that_is_down)
{
    start(TWO);
    DO("next F");
    stop();
    FAULT(.calls = FAKE_CONNECT, .outcome = SEQ_LOST);
    start(MOVED);
    FAILS("next F", "would_repeat", "micro-seq move");
    FAILS("next F-NEW", "would_repeat", "micro-seq move");
    HEAL();
    WAIT_UNTIL(run("next F-NEW")->status == SEQ_OK);
    SHOWS("info F-NEW", "sequence=1");
    FAILS("next F", "would_repeat");
}

TEST(a_backend_that_is_down_stops_nothing_while_the_rules_stay)
{
    start(MOVED);
    DO("next F");
    DO("next A");
    stop();
    FAULT(.calls = FAKE_CONNECT, .outcome = SEQ_LOST);
    start(MOVED);
    GIVES("next F", "F0002");
    GIVES("next F-NEW", "F-NEW0001");
}

TEST(servers_that_start_together_with_different_rules_share_no_prefix)
{
    start(TWO);
    start_as("b", MOVED);
    for (int i = 0; i < 20; i++) {
        on("a");
        send_off(text("next F%d-", i));
        on("b");
        send_off(text("next F%d-", i));
    }
    for (int i = 0; i < 20; i++) {
        int drawn = run(text("await %d", 2 * i + 1))->status == SEQ_OK;
        drawn += run(text("await %d", 2 * i + 2))->status == SEQ_OK;
        assert_in_range(drawn, 0, 1);
    }
}

#define WEB "series: [{name: web, pattern: 'WEB{n:5}', start: 10001}]\n"

TEST(no_row_is_made_beside_one_that_has_yet_to_be_moved)
{
    start(TWO WEB);
    GIVES("next WEB1", "WEB10001");
    FAILS("next series=web", "overlap");
    start(TWO WEB "rules: [{match: 'WEB*', backend: far}]");
    FAILS("next series=web", "would_repeat", "yet to be moved", "micro-seq move");
    GIVES("next WEB-", "WEB-0001");
}

TEST(no_row_is_made_beside_one_whose_tenant_has_yet_to_be_moved)
{
    start(TWO WEB);
    GIVES("next WEB1 tenant=acme", "WEB10001");
    start(TWO WEB "tenants: [{match: acme, backend: far}]");
    FAILS("next series=web tenant=acme", "would_repeat", "micro-seq move");
}
