/* The rows of the database, as they stand. */
#include "round.h"

static struct row from_table(const struct seq_row *stored)
{
    static const char *const scopes[TENANTS] = {"", "\037A\037", "\037A1\037"};
    int tenant = TENANTS - 1;
    while (tenant > 0 && !g_str_has_prefix(stored->prefix, scopes[tenant]))
        tenant--;
    return (struct row){tenant,
                        stored->prefix + strlen(scopes[tenant]),
                        stored->code_length,
                        stored->sequence,
                        stored->id,
                        stored->version};
}

static void read_table(GArray *rows)
{
    const struct fake_table *table = &fake_named("main")->table;
    for (size_t i = 0; i < table->count; i++) {
        struct row row = from_table(&table->rows[i]);
        if (!table->rows[i].deleted && !g_str_has_prefix(row.prefix, LIMITED_PREFIX) &&
            !g_str_has_prefix(row.prefix, "\037" OWN_TENANT))
            g_array_append_val(rows, row);
    }
}

static void read_page(struct round *round, int tenant, GArray *rows)
{
    AUTO_REPLY page = look(round, 0, text("page size=1000 %s", tenant_word(tenant)));
    if (!page.value || number_in(page.value, "total") > 1000)
        fail(round, text("the rows cannot be listed: %s", page.error.message));
    const struct seq_value *records = seq_member(page.value, "records");
    for (size_t i = 0; i < records->count; i++) {
        const struct seq_value *record = &records->items[i];
        struct row row = {tenant,
                          pick(record, "prefix"),
                          number_in(record, "codeLength"),
                          number_in(record, "sequence"),
                          number_in(record, "id"),
                          number_in(record, "version")};
        g_array_append_val(rows, row);
    }
}

GArray *rows_read(struct round *round)
{
    GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(struct row), 64);
    if (world_is_simulated)
        read_table(rows);
    for (int tenant = 0; !world_is_simulated && tenant < TENANTS; tenant++)
        read_page(round, tenant, rows);
    return rows;
}

const struct row *rows_find(const GArray *rows, int tenant, const char *prefix)
{
    for (guint i = 0; prefix && i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        if (row->tenant == tenant && strcmp(row->prefix, prefix) == 0)
            return row;
    }
    return NULL;
}

void rows_demand_unmoved(struct round *round, const GArray *before)
{
    g_autoptr(GArray) after = rows_read(round);
    DEMAND(round, after->len == before->len, "rows came or went without a cause");
    for (guint i = 0; i < before->len; i++) {
        const struct row *was = &g_array_index(before, struct row, i);
        const struct row *is = rows_find(after, was->tenant, was->prefix);
        DEMAND(round, is && is->reached == was->reached,
               "the counter of %s moved from %" PRId64 " without a cause", was->prefix,
               was->reached);
    }
}

const char *row_by_prefix(const struct row *row)
{
    return text("%s prefix=%s", tenant_word(row->tenant), row->prefix);
}

const char *row_by_id(const struct row *row)
{
    return text("%s id=%" PRId64, tenant_word(row->tenant), row->id);
}
