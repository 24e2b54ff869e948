package io.espalier.launch.os;

import java.io.IOException;

/** A system call failed. The message is the system's. */
public final class SystemException extends IOException {
    private static final long serialVersionUID = 1;

    final int error;

    SystemException(int error) {
        super(Libc.strerror(error));
        this.error = error;
    }

    public boolean isNotFound() {
        return error == Libc.ENOENT || error == Libc.ENOTDIR;
    }

    public boolean isBrokenPipe() {
        return error == Libc.EPIPE;
    }

    /** Returns whether this is how a terminal refuses a reader that is in the background. */
    public boolean isInBackground() {
        return error == Libc.EIO;
    }
}
