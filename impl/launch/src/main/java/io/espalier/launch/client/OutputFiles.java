package io.espalier.launch.client;

import io.espalier.launch.os.WorkingDirectory;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;

/** A file for each rank's output and one for its errors, named as mpirun names them: {@code rank.07/stdout}. */
final class OutputFiles {
    private final File folder;
    private final int digits;

    private OutputFiles(File folder, int digits) {
        this.folder = folder;
        this.digits = digits;
    }

    /** Makes them all, empty, so that a folder that cannot be written is found before any rank runs. */
    static OutputFiles create(File folder, int ranks) throws IOException {
        OutputFiles files = new OutputFiles(folder, ("" + ranks).length());
        for (int rank = 0; rank < ranks; rank++) {
            File own = files.folderOf(rank);
            if (!own.mkdirs() && !own.isDirectory()) {
                throw new IOException("cannot make the folder " + own + " for --output-filename");
            }
            new FileOutputStream(files.of(rank, false)).close();
            new FileOutputStream(files.of(rank, true)).close();
        }
        return files;
    }

    /** Opens the file anew, because a job may have more ranks than this process may have open files. */
    void append(int rank, boolean errors, byte[] bytes) throws IOException {
        try (FileOutputStream out = WorkingDirectory.unchanged(() -> new FileOutputStream(of(rank, errors), true))) {
            out.write(bytes);
        }
    }

    private File of(int rank, boolean errors) {
        return new File(folderOf(rank), errors ? "stderr" : "stdout");
    }

    private File folderOf(int rank) {
        return new File(folder, "rank." + "0".repeat(digits - ("" + rank).length()) + rank);
    }
}
