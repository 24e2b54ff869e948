/* A PMIx client for six ranks, two on each host. Each rank prints what it saw.
 *
 *   fences subsets   {0, 2} and {1, 4, 5} fence apart and exchange data; rank 3 is in neither
 *   fences timeout   rank 0 waits in vain for rank 2, and then the whole job fences
 */
#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pmix_proc_t me;
static const bool yes = true;

static void check(pmix_status_t status, const char *call) {
    if (status == PMIX_SUCCESS) return;
    fprintf(stderr, "rank %u: %s: %s\n", me.rank, call, PMIx_Error_string(status));
    exit(1);
}

static pmix_status_t fence(const int *ranks, int count, const pmix_info_t *info) {
    pmix_proc_t members[3];
    for (int i = 0; i < count; i++) {
        members[i] = me;
        members[i].rank = ranks[i];
    }
    return PMIx_Fence(members, count, info, 1);
}

static void exchange(const char *key, const int *ranks, int count) {
    char text[32];
    snprintf(text, sizeof text, "%s-of-%u", key, me.rank);
    pmix_value_t mine = {.type = PMIX_STRING, .data.string = text};
    check(PMIx_Put(PMIX_GLOBAL, key, &mine), "PMIx_Put");
    check(PMIx_Commit(), "PMIx_Commit");
    pmix_info_t collect = {0}, immediate = {0};
    PMIx_Info_load(&collect, PMIX_COLLECT_DATA, &yes, PMIX_BOOL);
    check(fence(ranks, count, &collect), "PMIx_Fence");

    /* Without this, direct modex would make up for a fence that carried nothing. */
    PMIx_Info_load(&immediate, PMIX_IMMEDIATE, &yes, PMIX_BOOL);
    printf("%u got", me.rank);
    for (int i = 0; i < count; i++) {
        pmix_proc_t owner = me;
        owner.rank = ranks[i];
        pmix_value_t *value;
        check(PMIx_Get(&owner, key, &immediate, 1, &value), "PMIx_Get");
        printf(" %s", value->data.string);
    }
    printf("\n");
}

static void subsets(void) {
    if (me.rank == 0 || me.rank == 2) {
        exchange("first", (int[]) {0, 2}, 2);
        fclose(fopen("pair-is-through", "w"));
    } else if (me.rank != 3) {
        /* The pair must get through while the trio's fence stands open. */
        while (me.rank == 5 && access("pair-is-through", F_OK) != 0) usleep(20000);
        exchange("second", (int[]) {1, 4, 5}, 3);
    }
}

static void timeout(void) {
    if (me.rank != 0) return;
    int seconds = 1;
    pmix_info_t limit = {0};
    PMIx_Info_load(&limit, PMIX_TIMEOUT, &seconds, PMIX_INT);
    pmix_status_t status = fence((int[]) {0, 2}, 2, &limit);
    printf("0 got %s\n", status == PMIX_ERR_TIMEOUT ? "PMIX_ERR_TIMEOUT" : PMIx_Error_string(status));
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    check(PMIx_Init(&me, NULL, 0), "PMIx_Init");
    if (strcmp(argv[1], "subsets") == 0) subsets();
    else timeout();
    check(PMIx_Fence(NULL, 0, NULL, 0), "the whole job's PMIx_Fence");
    if (me.rank == 0) printf("all met\n");
    check(PMIx_Finalize(NULL, 0), "PMIx_Finalize");
    return 0;
}
