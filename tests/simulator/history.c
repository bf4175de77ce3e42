/* The record of a round's steps. */
#include "round.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void tell(struct round *round, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(round->history, format, arguments);
    va_end(arguments);
    g_string_append_c(round->history, '\n');
}

static const char *summarise(const struct seq_value *value)
{
    if (value->kind == SEQ_LIST && value->count > 2)
        return text("%s to %s", value->items[0].text, value->items[value->count - 1].text);
    if (seq_member(value, "codeLength"))
        return text("%s at %s, width %s", pick(value, "prefix"), pick(value, "sequence"),
                    pick(value, "codeLength"));
    return pick(value, seq_member(value, "kind") ? "kind" : "");
}

void tell_reply(struct round *round, int server, const char *command, const struct reply *reply)
{
    tell(round, "%d> %s\n   %s %s", server, command, seq_status_name(reply->status),
         reply->value ? summarise(reply->value) : reply->error.message);
}

/* The folder's name is all that differs between two runs of a seed. */
void print_history(const struct round *round)
{
    g_string_replace(round->history, round->folder, "FOLDER", 0);
    fputs(round->history->str, stdout);
}

void fail(const struct round *round, const char *charge)
{
    print_history(round);
    printf("\n%.*s FAILED: %s\n", (int)strcspn(round->history->str, "\n"), round->history->str,
           charge);
    fflush(stdout);
    folder_remove(round->folder);
    _exit(EXIT_FAILURE); /* servers are still open */
}
