package io.espalier.launch.os;

import com.sun.jna.Native;
import java.io.IOException;

/** Lends this process's directory to one rank's start at a time. Before 2.29, glibc cannot give a child its own. */
public final class WorkingDirectory {
    private static final int O_PATH_AND_CLOEXEC = 0x200000 | 0x80000;

    /** Work that names files from the current directory. */
    public interface Action<T> {
        T run() throws IOException;
    }

    private WorkingDirectory() {}

    /** The directory is raw. */
    public static synchronized <T> T within(String directory, Action<T> action) throws IOException {
        // It fails if the user may not search this directory, in which no relative name is of any use.
        int before = Libc.open(Raw.toC("."), O_PATH_AND_CLOEXEC);
        try {
            if (Libc.chdir(Raw.toC(directory)) != 0) {
                throw new IOException(
                        "cannot enter " + Raw.toText(directory) + ": " + Libc.strerror(Native.getLastError()));
            }
            return action.run();
        } finally {
            if (before >= 0) {
                Libc.fchdir(before);
                Libc.close(before);
            }
        }
    }

    public static synchronized <T> T unchanged(Action<T> action) throws IOException {
        return action.run();
    }
}
