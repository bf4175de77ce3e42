/*
 * Stored series: small records in the first backend, named by scope and name. Each holds the
 * settings as JSON, in the API's spelling, with who changed them when. On the thread of the loader.
 */
#ifndef SEQ_ENGINE_SERIES_STORED_H
#define SEQ_ENGINE_SERIES_STORED_H

#include "engine/loader.h"

#define META_SERIES "series"

/* A series of either source, ready for use. */
struct definition {
    const struct series *series;
    struct series parsed; /* of a stored one */
};

/*
 * Opens the stored settings, or if they are NULL the file's series of that name, or fails the job.
 * Close it either way. Its text lasts as long as the job.
 */
bool definition_open(struct definition *definition, struct job *job, const char *name,
                     const char *stored);
void definition_close(struct definition *definition);

/* Reads the job's tenant's stored series, and answers with the record of the one that it names. */
enum seq_outcome series_answer(struct loader *loader, struct job *job);

#endif
