/*
 * What a test of the rules is written with. Each test has an empty folder and no database yet.
 * A "server" is a SeqApi handle on a configuration, and so a witness, of its own name. The program
 * runs every test, or those that its argument matches as a glob.
 */
#ifndef SEQ_RULES_RIG_H
#define SEQ_RULES_RIG_H

#include "call.h"
#include "fake.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

void rig_add_test(const char *name, CMUnitTestFunction run);

#define TEST(name)                                            \
    static void name(void **state);                           \
    __attribute__((constructor)) static void add_##name(void) \
    {                                                         \
        rig_add_test(#name, name);                            \
    }                                                         \
    static void name(void **state G_GNUC_UNUSED)

/* Commands go to this server from now on. At first they go to "a". */
void on(const char *server);
/* Starts or restarts that server; see open_config(). */
void start(const char *yaml);
void stop(void);
/* Starts it on another server's configuration file, with which it then shares a witness. */
void start_beside(const char *server, const char *yaml);
/* Why the configuration is refused, or "accepted". */
const char *objection_to(const char *yaml);
struct seq_api *current_server(void);
/* A path in the test's folder. */
const char *file_named(const char *name);

/* The database of the backend main. */
#define DB fake_named("main")
#define FAULT(...) fake_inject(DB, (struct fake_fault){__VA_ARGS__})
#define HEAL() FAULT(0)

/* A copy of that database, to edit or to restore. It lasts to the end of the test. */
struct fake_table *backup(void);
#define RESTORE(copy) fake_restore(DB, (copy))

/* Sends a command without waiting. Its reply is what a later command "await N" gives, from 1. */
void send_off(const char *command);
/* Runs a command, or collects the reply to one that was sent off. The rig frees the reply. */
const struct reply *run(const char *command);

/* A part of a successful reply; see pick(). */
#define GET(command, path) expect_success((command), (path), __FILE__, __LINE__)
#define DO(command) ((void)GET((command), ""))
/* The whole reply, such as "A0001,A0002". */
#define GIVES(command, expected) \
    _assert_string_equal(GET((command), ""), (expected), __FILE__, __LINE__)
/* Parts of the reply, such as "total=2 records.*.kind=void,draw". */
#define SHOWS(command, parts) expect_parts((command), (parts), false, __FILE__, __LINE__)
#define SOON_SHOWS(command, parts) expect_parts((command), (parts), true, __FILE__, __LINE__)
/* The name of an error, and then any texts that its message must hold. */
#define FAILS(command, ...) \
    expect_refusal((command), (const char *[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)
#define HOLDS(whole, part) expect_within((whole), (part), __FILE__, __LINE__)

#define PATIENCE ((int64_t)20 * G_USEC_PER_SEC) /* only ever spent when something is broken */
#define WAIT_UNTIL(condition)                                                           \
    for (int64_t end_ = g_get_monotonic_time() + PATIENCE; !(condition); g_usleep(500)) \
    _assert_true(g_get_monotonic_time() < end_, #condition, __FILE__, __LINE__)

const char *expect_success(const char *command, const char *path, const char *file, int line);
void expect_parts(const char *command, const char *parts, bool waits, const char *file, int line);
void expect_refusal(const char *command, const char *const *words, const char *file, int line);
void expect_within(const char *whole, const char *part, const char *file, int line);

#endif
