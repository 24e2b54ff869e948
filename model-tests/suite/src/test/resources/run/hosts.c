/* Every rank prints the hosts of all ranks, as PMIx gives them. */
#include <pmix.h>
#include <stdio.h>

int main(void) {
    pmix_proc_t self, peer;
    pmix_value_t *size, *host;
    if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
    PMIX_LOAD_PROCID(&peer, self.nspace, PMIX_RANK_WILDCARD);
    if (PMIx_Get(&peer, PMIX_JOB_SIZE, NULL, 0, &size) != PMIX_SUCCESS) return 2;
    printf("%u sees", self.rank);
    for (peer.rank = 0; peer.rank < size->data.uint32; peer.rank++) {
        if (PMIx_Get(&peer, PMIX_HOSTNAME, NULL, 0, &host) != PMIX_SUCCESS) return 3;
        printf(" %s", host->data.string);
    }
    puts("");
    return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}
