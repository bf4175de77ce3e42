#include "base/error.h"

static const struct {
    struct seq_status_info info;
    const char *chinese;
} statuses[STATUS_COUNT] = {
    [SEQ_OK] = {{"ok", 200, 200}, NULL},
    [SEQ_INVALID] = {{"invalid", 400, 400}, NULL},
    [SEQ_NO_VERSION] = {{"no_version", 40001, 400}, "操作需要带数据版本号！"},
    [SEQ_NO_ID] = {{"no_id", 40004, 400}, "ID 不存在！"},
    [SEQ_UNAUTHORIZED] = {{"unauthorized", 401, 401}, NULL},
    [SEQ_FORBIDDEN] = {{"forbidden", 403, 403}, NULL},
    [SEQ_NOT_FOUND] = {{"not_found", 40003, 404}, "数据不存在！"},
    [SEQ_NO_ROUTE] = {{"no_route", 404, 404}, NULL},
    [SEQ_BAD_METHOD] = {{"bad_method", 405, 405}, NULL},
    [SEQ_STALE_VERSION] = {{"stale_version", 40002, 409}, "数据不存在或已不是最新的！"},
    [SEQ_DUPLICATE] = {{"duplicate", 40006, 409}, "数据重复，唯一性校验失败！"},
    [SEQ_CONTENTION] = {{"contention", 409, 409},
                        "编码生成竞争失败，为防止重复，已放弃生成，请重新提交！"},
    [SEQ_WOULD_REPEAT] = {{"would_repeat", 409, 409}, NULL},
    [SEQ_OVERLAP] = {{"overlap", 409, 409}, NULL},
    [SEQ_EXHAUSTED] = {{"exhausted", 409, 409}, NULL},
    [SEQ_TOO_LARGE] = {{"too_large", 413, 413}, NULL},
    [SEQ_KEY_REUSED] = {{"key_reused", 422, 422}, NULL},
    [SEQ_INTERNAL] = {{"internal", 500, 500}, NULL},
    [SEQ_UNAVAILABLE] = {{"unavailable", 503, 503}, NULL},
    [SEQ_BUSY] = {{"busy", 503, 503}, NULL},
    [SEQ_UNCERTAIN] = {{"uncertain", 504, 504}, NULL},
    [SEQ_WITHDRAWN] = {{"withdrawn", 409, 409}, NULL},
    [SEQ_OUT_OF_ORDER] = {{"out_of_order", 409, 409}, NULL},
};

const struct seq_status_info *status_describe(enum seq_status status)
{
    return (unsigned)status < STATUS_COUNT ? &statuses[status].info : NULL;
}

const char *status_in_chinese(enum seq_status status)
{
    return statuses[status].chinese;
}

bool error_vset(struct seq_error *error, const char *format, va_list args)
{
    g_autofree char *raw = g_strdup_vprintf(format, args);
    g_autofree char *text = g_utf8_make_valid(raw, -1);
    g_strlcpy(error->message, text, sizeof error->message);

    /* A message that was too long may have been cut inside a character. */
    const char *end = NULL;
    g_utf8_validate(error->message, -1, &end);
    error->message[end - error->message] = '\0';
    return false;
}

bool error_set(struct seq_error *error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    error_vset(error, format, args);
    va_end(args);
    return false;
}
