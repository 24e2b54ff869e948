package io.espalier.node;

final class NullDereference {
    private NullDereference() {}

    static int length(String name) {
        return System.getenv(name).length();
    }
}
