/* A user of libmicroseq. test_seqapi.py runs one case at a time, each on an empty database. */
#include <micro-seq/seqapi.h>

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum {
    THREADS = 16,
    TURNS = 40,
};

static const char *config_path;
static struct seq_api *api;

static void expect_code(enum seq_status status, char **code, const char *expected)
{
    assert_int_equal(status, SEQ_OK);
    assert_string_equal(*code, expected);
    free(*code);
}

static void expect_codes(enum seq_status status, char ***codes, const char *const *expected)
{
    assert_int_equal(status, SEQ_OK);
    char **code = *codes;
    for (; *expected; expected++, code++)
        assert_string_equal(*code, *expected);
    assert_null(*code);
    free(*codes);
}

static void five_calls(void **state)
{
    (void)state;
    char *code = NULL;
    expect_code(seq_next(api, " A ", &code, NULL), &code, "A0001");
    expect_code(seq_next_named(api, "B", "订单", &code, NULL), &code, "B0001");
    expect_code(seq_next_padded(api, "C", 6, "Six", &code, NULL), &code, "C000001");
    expect_code(seq_next_padded(api, "C", 8, "Eight", &code, NULL), &code, "C000002");

    char **codes = NULL;
    expect_codes(seq_generate(api, "D", 2, "Two", &codes, NULL), &codes,
                 (const char *[]){"D0001", "D0002", NULL});
    expect_codes(seq_generate(api, "D", -1, NULL, &codes, NULL), &codes,
                 (const char *[]){"D0003", NULL});
    expect_codes(seq_generate_padded(api, "E", 0, 5, "Five", &codes, NULL), &codes,
                 (const char *[]){NULL});
    expect_codes(seq_generate_padded(api, "F", 1, 2, NULL, &codes, NULL), &codes,
                 (const char *[]){"F0001", NULL});
}

static void any_operation(void **state)
{
    (void)state;
    const struct seq_param create[] = {{"prefix", "A"}, {"sequence", "41"}, {"remark", NULL}};
    struct seq_value *result = NULL;
    assert_int_equal(seq_api_call(api, "create", create, 3, &result, NULL), SEQ_OK);
    assert_string_equal(seq_member(result, "createBy")->text, "tester");
    seq_result_free(result);
    assert_int_equal(seq_api_call(api, "create", create, 3, &result, NULL), SEQ_DUPLICATE);
    assert_null(result);

    const struct seq_param keyed[] = {{"prefix", "A"}, {"key", "k"}};
    for (int attempt = 0; attempt < 2; attempt++) {
        assert_int_equal(seq_api_call(api, "next", keyed, 2, &result, NULL), SEQ_OK);
        assert_string_equal(result->text, "A0042");
        seq_result_free(result);
    }

    const struct seq_param scanned = {"code", "A0042"};
    assert_int_equal(seq_api_call(api, "parse", &scanned, 1, &result, NULL), SEQ_OK);
    assert_string_equal(seq_member(result, "prefix")->text, "A");
    assert_int_equal(seq_member(result, "number")->number, 42);
    seq_result_free(result);
    assert_string_equal(seq_status_name(SEQ_OUT_OF_ORDER), "out_of_order");

    assert_int_equal(seq_api_call(api, "page", NULL, 0, &result, NULL), SEQ_OK);
    seq_api_close(api); /* a result outlives its handle */
    api = NULL;
    const struct seq_value *records = seq_member(result, "records");
    assert_int_equal(records->count, 1);
    assert_int_equal(seq_member(records->items, "sequence")->number, 42);
    assert_int_equal(seq_member(records->items, "remark")->kind, SEQ_NULL);
    seq_result_free(result);
}

static void expect_invalid(enum seq_status status, const struct seq_error *error, const char *word)
{
    assert_string_equal(seq_status_name(status), "invalid");
    assert_non_null(strstr(error->message, word));
}

static void bad_input(void **state)
{
    (void)state;
    struct seq_error error;
    char *code = error.message;
    char **codes = &code;
    expect_invalid(seq_next(api, NULL, &code, &error), &error, "prefix");
    expect_invalid(seq_next(api, "\xff", &code, &error), &error, "prefix");
    expect_invalid(seq_next_padded(api, "A", 33, NULL, &code, &error), &error, "length");
    expect_invalid(seq_generate(api, "A", 100001, NULL, &codes, &error), &error, "size");
    expect_invalid(seq_next(NULL, "A", &code, &error), &error, "handle");
    assert_null(code);
    assert_null(codes);

    const struct seq_param misspelt[] = {{"prefix", "A"}, {"sise", "2"}};
    struct seq_value *result = NULL;
    expect_invalid(seq_api_call(api, "generate", misspelt, 2, &result, &error), &error, "sise");
    assert_int_equal(seq_api_call(api, "fetch", NULL, 0, &result, NULL), SEQ_NO_ROUTE);

    struct seq_api *other = api;
    expect_invalid(seq_api_open("absent.yaml", NULL, &other, &error), &error, "absent.yaml");
    expect_invalid(seq_api_open(config_path, "a\nb", &other, &error), &error, "caller");
    assert_null(other);
    expect_code(seq_next(api, "A", &code, NULL), &code, "A0001");
}

/* For threads and children, where cmocka cannot assert. */
static bool print_next(struct seq_api *handle)
{
    char *code = NULL;
    struct seq_error error;
    bool drawn = seq_next(handle, "A", &code, &error) == SEQ_OK;
    dprintf(STDOUT_FILENO, "drew %s\n", drawn ? code : error.message);
    free(code);
    return drawn;
}

static void *draw_in_turns(void *handle)
{
    for (int turn = 0; turn < TURNS; turn++)
        if (!print_next(handle))
            return NULL;
    return handle;
}

static void many_threads(void **state)
{
    (void)state;
    struct seq_api *handles[] = {api, NULL};
    assert_int_equal(seq_api_open(config_path, NULL, &handles[1], NULL), SEQ_OK);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, draw_in_turns, handles[i % 2]), 0);
    int finished = 0;
    for (int i = 0; i < THREADS; i++) {
        void *outcome = NULL;
        finished += pthread_join(threads[i], &outcome) == 0 && outcome;
    }
    seq_api_close(handles[1]);
    assert_int_equal(finished, THREADS);
}

static void expect_in_child(bool (*holds)(void))
{
    pid_t child = fork();
    if (child == 0)
        _exit(holds() ? EXIT_SUCCESS : EXIT_FAILURE);
    int ending = -1;
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_int_equal(ending, 0);
}

static bool the_handle_is_refused(void)
{
    char *code = NULL;
    enum seq_status status = seq_next(api, "A", &code, NULL);
    seq_api_close(api);
    return status == SEQ_INVALID;
}

/* SQLite would believe that the child holds its parent's locks, and codes would repeat. */
static bool a_new_handle_is_refused(void)
{
    return seq_api_open(config_path, NULL, &api, NULL) == SEQ_INVALID;
}

static bool a_new_handle_draws(void)
{
    bool drawn = seq_api_open(config_path, NULL, &api, NULL) == SEQ_OK && print_next(api);
    seq_api_close(api);
    return drawn;
}

static void forked_child(void **state)
{
    (void)state;
    char *code = NULL;
    expect_code(seq_next(api, "A", &code, NULL), &code, "A0001");
    expect_in_child(the_handle_is_refused);
    expect_in_child(a_new_handle_is_refused);
    expect_code(seq_next(api, "A", &code, NULL), &code, "A0002");

    seq_api_close(api);
    api = NULL;
    expect_in_child(a_new_handle_draws);
}

static int open_handle(void **state)
{
    (void)state;
    struct seq_error error;
    enum seq_status status = seq_api_open(config_path, "tester", &api, &error);
    if (status != SEQ_OK)
        print_error("%s\n", error.message);
    return status == SEQ_OK ? 0 : -1;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("Usage: seqapi_user CONFIG CASE\n", stderr);
        return 2;
    }
    config_path = argv[1];
    cmocka_set_test_filter(argv[2]);
    const struct CMUnitTest cases[] = {
        cmocka_unit_test(five_calls),   cmocka_unit_test(any_operation),
        cmocka_unit_test(bad_input),    cmocka_unit_test(many_threads),
        cmocka_unit_test(forked_child),
    };
    int failed = cmocka_run_group_tests(cases, open_handle, NULL);
    seq_api_close(api);
    return failed;
}
