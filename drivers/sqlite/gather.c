#include "sqlite/gather.h"

#include <string.h>

enum {
    FRAME_HEADER_SIZE = 24,
    GATHERED_MAX = 60 * 1024, /* with the largest page, still below SQLite's 128 kB for one write */
};

static struct gather *gather_of(const sqlite3_file *log)
{
    return (struct gather *)log->pMethods;
}

static int write_out(sqlite3_file *log)
{
    struct gather *gather = gather_of(log);
    GByteArray *bytes = gather->bytes;
    int code = bytes->len > 0
                   ? gather->plain->xWrite(log, bytes->data, (int)bytes->len, gather->offset)
                   : SQLITE_OK;
    g_byte_array_set_size(bytes, 0);
    return code;
}

/* A frame's second word is the size of the database after its commit, and else zero. */
static bool is_last_header(const guint8 *data, int size)
{
    return size == FRAME_HEADER_SIZE && memcmp(data + 4, (const guint8[4]){0}, 4) != 0;
}

static int on_write(sqlite3_file *log, const void *data, int size, sqlite3_int64 offset)
{
    struct gather *gather = gather_of(log);
    GByteArray *bytes = gather->bytes;
    int code = offset == gather->offset + bytes->len ? SQLITE_OK : write_out(log);
    if (code != SQLITE_OK)
        return code;
    if (bytes->len == 0 && !(gather->is_on && size == FRAME_HEADER_SIZE))
        return gather->plain->xWrite(log, data, size, offset);

    gather->offset = offset - bytes->len;
    g_byte_array_append(bytes, data, (guint)size);
    gather->is_on = !gather->has_last_header;
    gather->has_last_header = is_last_header(data, size);
    return gather->is_on && (bytes->len < GATHERED_MAX || size == FRAME_HEADER_SIZE)
               ? SQLITE_OK
               : write_out(log);
}

static int on_read(sqlite3_file *log, void *data, int size, sqlite3_int64 offset)
{
    int code = write_out(log);
    return code == SQLITE_OK ? gather_of(log)->plain->xRead(log, data, size, offset) : code;
}

static int on_sync(sqlite3_file *log, int flags)
{
    int code = write_out(log);
    return code == SQLITE_OK ? gather_of(log)->plain->xSync(log, flags) : code;
}

void gather_attach(struct gather *gather, sqlite3_file *log)
{
    *gather = (struct gather){
        .methods = *log->pMethods, .plain = log->pMethods, .bytes = g_byte_array_new()};
    gather->methods.xWrite = on_write;
    gather->methods.xRead = on_read;
    gather->methods.xSync = on_sync;
    log->pMethods = &gather->methods;
}

void gather_clear(struct gather *gather)
{
    g_clear_pointer(&gather->bytes, g_byte_array_unref);
}

void gather_begin(struct gather *gather)
{
    gather->is_on = true;
    gather->has_last_header = false;
}

void gather_end(struct gather *gather)
{
    gather->is_on = false;
    if (gather->bytes)
        g_byte_array_set_size(gather->bytes, 0);
}
