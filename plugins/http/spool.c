#include "http/spool.h"

#include "http/pieces.h"
#include "http/response.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    SPOOLS_MAX = 4 /* each may be as large as a sequence's whole ledger */
};

struct spool {
    struct source source; /* first, so that the two convert */
    struct seq_frontend *frontend;
    int fd;
    off_t length;
    off_t sent;
};

static enum piece read_piece(struct source *source, GString *out)
{
    struct spool *spool = (struct spool *)source;
    ssize_t count =
        pread(spool->fd, g_string_set_size(out, PIECE_SIZE)->str, PIECE_SIZE, spool->sent);
    if (count <= 0)
        return PIECE_FAILED;
    g_string_truncate(out, (size_t)count);
    spool->sent += count;
    return spool->sent < spool->length ? PIECE_MORE : PIECE_LAST;
}

static void free_source(struct source *source)
{
    spool_free((struct spool *)source);
}

static void refuse(const struct exchange *exchange, int error)
{
    respond_error(exchange, SEQ_UNAVAILABLE,
                  "an export over HTTP/1.0 needs a file in TMPDIR (%s); HTTP/1.1 needs none",
                  g_strerror(error));
}

struct spool *spool_new(const struct exchange *exchange)
{
    if (exchange->frontend->spools == SPOOLS_MAX) {
        respond_error(exchange, SEQ_BUSY,
                      "%d exports over HTTP/1.0 are under way; try later, or use HTTP/1.1",
                      SPOOLS_MAX);
        return NULL;
    }
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "micro-seq-XXXXXX", NULL);
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0) {
        refuse(exchange, errno);
        return NULL;
    }
    unlink(path);
    struct spool *spool = g_new(struct spool, 1);
    *spool = (struct spool){{read_piece, free_source}, exchange->frontend, fd, 0, 0};
    spool->frontend->spools++;
    return spool;
}

bool spool_append(struct spool *spool, const struct exchange *exchange, const GString *bytes)
{
    ssize_t count = write(spool->fd, bytes->str, bytes->len);
    if (count != (ssize_t)bytes->len) {
        refuse(exchange, count < 0 ? errno : ENOSPC);
        return false;
    }
    spool->length += count;
    return true;
}

void spool_respond(struct spool *spool, const struct exchange *exchange)
{
    g_autofree char *length = g_strdup_printf("%jd", (intmax_t)spool->length);
    response_add_header(exchange, "Content-Length", length);
    pieces_respond(exchange, &spool->source);
}

void spool_free(struct spool *spool)
{
    spool->frontend->spools--;
    close(spool->fd);
    g_free(spool);
}
