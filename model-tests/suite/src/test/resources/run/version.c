/* A libpmix that claims the version given as -DVERSION. Linked to the real one, it works as well. */
const char *PMIx_Get_version(void) {
    return "OpenPMIx " VERSION;
}
