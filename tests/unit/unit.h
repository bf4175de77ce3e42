/* cmocka, with the headers that it needs before it. */
#ifndef SEQ_UNIT_H
#define SEQ_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <glib.h>

#define TEST(name) static void name(void **state G_GNUC_UNUSED)
#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

#endif
