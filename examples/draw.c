/* Draws one code with SeqApi. Build: cc draw.c $(pkg-config --cflags --libs microseq) */
#include <micro-seq/seqapi.h>

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("Usage: draw CONFIG PREFIX\n", stderr);
        return 2;
    }

    struct seq_api *api = NULL;
    struct seq_error error;
    char *code = NULL;
    enum seq_status status = seq_api_open(argv[1], "draw", &api, &error);
    if (status == SEQ_OK)
        status = seq_next(api, argv[2], &code, &error);

    if (status == SEQ_OK)
        puts(code);
    else
        fprintf(stderr, "%s: %s\n", seq_status_name(status), error.message);
    free(code);
    seq_api_close(api);
    return status == SEQ_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
