package io.espalier.launch.os;

import java.util.Map;

/** Finds programs as a shell does. All strings are {@linkplain Raw raw}. */
public final class SearchPath {
    private static final int F_OK = 0;
    private static final int X_OK = 1;

    private final String folders;

    private SearchPath(String folders) {
        this.folders = folders;
    }

    public static SearchPath of(Map<String, String> environment) {
        return new SearchPath(environment.getOrDefault("PATH", "/usr/bin:/bin"));
    }

    /** Returns the path that has these folders first, if there are any. */
    public SearchPath after(String first) {
        return first.isEmpty() ? this : new SearchPath(first + ":" + folders);
    }

    public SearchPath thenCurrentDirectory() {
        return new SearchPath(folders + ":.");
    }

    /** Returns the program's file, which may be relative to the current directory. */
    public String find(String program) throws SystemException {
        if (program.contains("/")) {
            return program;
        }
        int error = Libc.ENOENT;
        for (String folder : folders.split(":", -1)) {
            String file = (folder.isEmpty() ? "." : folder) + "/" + program;
            if (allows(file, F_OK) && !allows(file + "/", F_OK)) {
                if (allows(file, X_OK)) {
                    return file;
                }
                error = Libc.EACCES;
            }
        }
        throw new SystemException(error);
    }

    private static boolean allows(String path, int mode) {
        return Libc.access(Raw.toC(path), mode) == 0;
    }
}
