#include "pgsql/batch.h"

#include "dbi/query.h"
#include "dbi/store.h"

#include <libpq-fe.h>

int sqlstate(const char *state)
{
    return state ? (int)g_ascii_strtoll(state, NULL, 36) : 0;
}

static void pass_rows(const PGresult *result, struct reader reader)
{
    for (int row = 0; reader.each && row < PQntuples(result); row++) {
        struct cell cells[MAX_CELLS] = {0};
        for (int i = 0; i < MIN(PQnfields(result), MAX_CELLS); i++)
            cells[i] = text_cell(PQgetisnull(result, row, i) ? NULL : PQgetvalue(result, row, i));
        reader.each(reader.context, cells);
    }
}

static enum seq_outcome send_natively(struct seq_store *store, struct reader last,
                                      struct seq_error *error)
{
    PGconn *connection = store_native(store);
    if (!PQsendQuery(connection, store->query->str))
        return query_fail(store, 0, PQerrorMessage(connection), error);

    enum seq_outcome outcome = SEQ_DONE;
    guint with_rows = 0;
    for (PGresult *result; (result = PQgetResult(connection)); PQclear(result)) {
        if (outcome != SEQ_DONE)
            continue;
        if (PQresultStatus(result) == PGRES_TUPLES_OK)
            pass_rows(result, query_reader(store, with_rows++, last));
        else if (PQresultStatus(result) == PGRES_COMMAND_OK)
            store->affected = g_ascii_strtoll(PQcmdTuples(result), NULL, 10);
        else
            outcome = query_fail(store, sqlstate(PQresultErrorField(result, PG_DIAG_SQLSTATE)),
                                 PQresultErrorMessage(result), error);
    }
    return outcome;
}

/* libdbi gives the last result of a query, which is enough unless a SELECT was held back. */
enum seq_outcome batch_send(struct seq_store *store, struct reader last, struct seq_error *error)
{
    enum seq_outcome outcome = sql_holds_selects(store)
                                   ? send_natively(store, last, error)
                                   : query_send(store, last.each, last.context, error);
    /* A COMMIT that has run, even one that failed, leaves no transaction behind. */
    store->stopped_early = PQtransactionStatus(store_native(store)) == PQTRANS_INERROR;
    return outcome;
}
