/*
 * Stored series: metas in the first backend, named by scope and name. Each holds the
 * settings as JSON, in the API's spelling, with who changed them when. On the thread of the
 * transaction.
 */
#ifndef SEQ_SERIES_STORED_H
#define SEQ_SERIES_STORED_H

#include "txn/load.h"

#define META_SERIES "series"

/* A series of either source, ready for use. */
struct definition {
    const struct series *series;
    struct series *parsed; /* of a stored one; else NULL */
};

/*
 * Opens the stored settings, or if they are NULL the file's series of that name, or fails the job.
 * Close it either way. Its text lasts as long as the job.
 */
bool definition_open(struct definition *definition, struct job *job, const char *name,
                     const char *stored);
void definition_close(struct definition *definition);

/* Fails the job for stored settings that series_from_json() has refused for this reason. */
bool series_fail_unusable(struct job *job, const char *name, const char *stored,
                          const char *reason);

/* Answers with the record of a series that has just been defined, as yet without its warnings. */
void series_answer_defined(struct job *job, const struct seq_meta *stored);

#endif
