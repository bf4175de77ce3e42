/* Accidents of a witness's file. With a sound database they excuse no repeat, gap or hold. */
#include "round.h"

#include <stdio.h>

static const char *path_of(const struct round *round, int witness)
{
    return text("%s/witness%d", round->folder, witness);
}

bool lists_several_witnesses(const struct round *round)
{
    return round->witness_of[0] != round->witness_of[1] || round->has_lost_a_witness;
}

/* Returns NULL if there is no file. */
static const char *read_witness(const struct round *round, int witness)
{
    g_autofree char *contents = NULL;
    g_file_get_contents(path_of(round, witness), &contents, NULL, NULL);
    return fake_intern(contents);
}

/* NULL `contents` lose the file. No earlier backup is safe to restore afterwards. */
static void replace_witness(struct round *round, int witness, const char *contents)
{
    g_autoptr(GArray) before = rows_read(round);
    for (int i = 0; i < round->server_count; i++)
        if (round->witness_of[i] == witness)
            stop_server(round, i);
    remove(path_of(round, witness));
    if (contents)
        write_file(round, path_of(round, witness), contents);
    for (int i = 0; i < round->server_count; i++) {
        if (round->witness_of[i] == witness) {
            round->has_marks[i] = false;
            start_server(round, i);
        }
    }
    if (!has_cache(round) && !round->was_restored)
        rows_demand_unmoved(round, before);
    drop_backup(round);
}

void step_lose_or_copy_a_witness(struct round *round)
{
    int witness = round->witness_of[random_server(round)];
    const char **copy = &round->witness_copies[witness];
    if (round->options->without_witness)
        return;
    if (!*copy && !ONE_IN(round, 3)) {
        tell(round, "witness %d is copied", witness);
        *copy = read_witness(round, witness);
    } else if (*copy && !round->was_restored && !round->had_cache) {
        /* Numbers that a cache has given back since would look like a loss. */
        tell(round, "witness %d is replaced by its older copy", witness);
        replace_witness(round, witness, *copy);
        round->tally->copies++;
    } else {
        tell(round, "witness %d is lost", witness);
        replace_witness(round, witness, NULL);
        round->has_lost_a_witness = true;
        *copy = NULL;
        round->tally->losses++;
    }
}
