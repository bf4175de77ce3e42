/* Draws one code through SeqApi: gapless_user CONFIG PREFIX TICKET. */
#include <micro-seq/seqapi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    const struct seq_param params[] = {{"prefix", argv[2]}, {"ticket", argv[3]}};
    struct seq_api *api = NULL;
    struct seq_value *code = NULL;
    struct seq_error error;
    enum seq_status status = seq_api_open(argv[1], NULL, &api, &error);
    if (status == SEQ_OK)
        status = seq_api_call(api, "next", params, 2, &code, &error);
    puts(status == SEQ_OK ? code->text : error.message);
    seq_result_free(code);
    seq_api_close(api);
    return status != SEQ_OK;
}
