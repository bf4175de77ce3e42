/*
 * Every code that has been printed, and when one may be printed again. Apart from a forced edit,
 * that takes a restore that has lost the code's draw, and one of the limits in the manual:
 * - the restore took the code's witness back in place, as a disk snapshot does;
 * - it made no copy, and is first met by a witness that has missed nothing;
 * - the code's server had no witness, or that is gone, and no margin of `recover` reaches the code.
 * The remaining limit never arises, because a witness joins only while the other servers run.
 */
#include "round.h"

struct sighting {
    int witness;  /* of the server that printed it; NO_WITNESS too if a restore has destroyed it */
    int backups;  /* how many had been made by then */
    bool is_lost; /* by the latest restore */
};

/* The keys of `seen` read "TENANT CODE", with a tenant of one digit. */
static int tenant_of(const char *key)
{
    return key[0] - '0';
}

static const char *code_of(const char *key)
{
    return key + 2;
}

static bool has_missed_a_draw(const struct round *round, int witness)
{
    return witness != NO_WITNESS && round->witnesses[witness].has_drawn_since_backup;
}

static bool cannot_know(const struct round *round, int witness, const struct sighting *earlier)
{
    return round->is_recovering && earlier->is_lost && !round->is_copy && !round->was_noticed &&
           !has_missed_a_draw(round, witness) &&
           (witness == NO_WITNESS || witness != earlier->witness);
}

static void record_code(struct round *round, int witness, const char *key)
{
    const struct sighting *earlier = g_hash_table_lookup(round->seen, key);
    if (earlier && (round->options->without_excuses || !cannot_know(round, witness, earlier)))
        fail(round, text("%s was printed twice", code_of(key)));
    round->has_excused_repeats |= earlier != NULL;
    const struct sighting sighting = {witness, round->backups};
    g_hash_table_insert(round->seen, (char *)key, g_memdup2(&sighting, sizeof sighting));
    round->tally->codes++;
}

void record_codes(struct round *round, const struct draw *draw, const struct seq_value *codes)
{
    int witness = round->witness_of[draw->server];
    DEMAND(round, (int64_t)codes->count == draw->size, "%s got %zu codes", draw->target,
           codes->count);
    for (size_t i = 0; i < codes->count; i++) {
        const char *key = text("%d %s", draw->tenant, codes->items[i].text);
        record_code(round, witness, key);
        if (i == 0 || i == codes->count - 1)
            g_ptr_array_add(round->codes, (char *)code_of(key));
    }

    /* A cache may have answered without a transaction. */
    if (codes->count == 0 || has_cache(round) || witness == NO_WITNESS)
        return;
    if (round->is_recovering)
        round->was_noticed |= has_missed_a_draw(round, witness);
    else
        round->witnesses[witness].has_drawn_since_backup = true;
}

void forgive_range(struct round *round, const struct row *row, int64_t sequence)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, round->seen);
    for (gpointer key; g_hash_table_iter_next(&iterator, &key, NULL);)
        if (tenant_of(key) == row->tenant && row_covers(row, row->reached, code_of(key)) &&
            !row_covers(row, sequence, code_of(key)))
            g_hash_table_iter_remove(&iterator);
}

void mark_lost_codes(struct round *round, int destroyed_witness)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, round->seen);
    for (gpointer value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        struct sighting *sighting = value;
        sighting->is_lost = sighting->backups == round->backups;
        if (sighting->is_lost && sighting->witness == destroyed_witness)
            sighting->witness = NO_WITNESS;
    }
}

static bool is_covered(const GArray *rows, const char *key)
{
    for (guint i = 0; rows && i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        if (row->tenant == tenant_of(key) && row_covers(row, row->reached, code_of(key)))
            return true;
    }
    return false;
}

void forgive_lost_codes(struct round *round, int witness, const GArray *protected)
{
    if (round->options->without_excuses)
        return;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, round->seen);
    for (gpointer key, value; g_hash_table_iter_next(&iterator, &key, &value);) {
        const struct sighting *sighting = value;
        if (sighting->is_lost && sighting->witness == witness && !is_covered(protected, key)) {
            g_hash_table_iter_remove(&iterator);
            round->has_excused_repeats = true;
        }
    }
}
