/*
 * Preloaded, it adds a byte to the file $FLUSH_COUNT for each flush. While the file $FLUSH_FAILURE
 * exists, flushes fail with EIO.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static int flush(void)
{
    const char *count_path = getenv("FLUSH_COUNT");
    const char *failure_path = getenv("FLUSH_FAILURE");
    int count = count_path ? open(count_path, O_WRONLY | O_APPEND | O_CREAT, 0600) : -1;
    if (!failure_path || count < 0 || write(count, "f", 1) != 1 || close(count) != 0)
        abort();
    if (access(failure_path, F_OK) != 0)
        return 0;
    errno = EIO;
    return -1;
}

__attribute__((visibility("default"))) int fsync(int fd)
{
    (void)fd;
    return flush();
}

__attribute__((visibility("default"))) int fdatasync(int fildes)
{
    (void)fildes;
    return flush();
}
