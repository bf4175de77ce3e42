#include "witness/verdict.h"

enum verdict verdict_of(const struct facts *facts)
{
    if (facts->is_absent)
        return facts->has_former ? VERDICT_MISSING : VERDICT_NEW;

    bool has_lost = facts->is_copy || facts->lacks_commit || facts->below_mark;
    bool has_moved = !facts->known_here && facts->known_elsewhere;
    /* One database may have two addresses, and then a loss shows at both. */
    bool shares_loss = facts->known_here && (has_lost || facts->is_held);
    if (facts->behind_former || (has_moved && facts->is_copy) ||
        (facts->lacks_commit_elsewhere && !shares_loss))
        return VERDICT_FOREIGN;
    if (has_lost || facts->lacks_commit_elsewhere)
        return VERDICT_BEHIND;
    return facts->known_here ? VERDICT_CURRENT : VERDICT_NEW;
}
