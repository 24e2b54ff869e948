package io.espalier.launch.pmix;

import com.sun.jna.Function;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import io.espalier.launch.os.Raw;
import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** A library in this process. JNA's own loader tries other names and folders, and cannot take a raw path. */
final class SharedLibrary {
    private static final int LAZY = 1;
    private static final int ONLY_IF_LOADED = 4;
    private static final int GLOBAL = 0x100;

    // Bound beforehand, because a look-up between a call and dlerror would clear the error.
    static {
        Native.register(SharedLibrary.class, NativeLibrary.getProcess());
    }

    private final String path;
    private final long handle;

    private SharedLibrary(String path, long handle) {
        this.path = path;
        this.handle = handle;
    }

    /** Loads the file with the libraries that a rank would get, which this process's own search path may lack. */
    static SharedLibrary load(String path, Linker linker) throws IOException {
        if (linker.hasLibraryPath() && path.contains("/")) {
            loadNeeded(path, linker, new HashSet<>());
        }
        return open(path);
    }

    /** The linker takes a library that is loaded already for any other of that name. */
    private static void loadNeeded(String path, Linker linker, Set<String> met) throws IOException {
        for (Map.Entry<String, String> library : linker.librariesOf(path).entrySet()) {
            if (dlopen(library.getKey(), ONLY_IF_LOADED) == 0 && met.add(library.getKey())) {
                loadNeeded(library.getValue(), linker, met);
                var unused = open(library.getValue());
            }
        }
    }

    private static SharedLibrary open(String path) throws IOException {
        long handle = dlopen(path, 0);
        if (handle == 0) {
            throw lastError();
        }
        return new SharedLibrary(path, handle);
    }

    private static long dlopen(String path, int flags) {
        return dlopen(Raw.toC(path), LAZY | flags);
    }

    private static IOException lastError() {
        return new IOException(dlerror());
    }

    /** Lets the plug-ins that it loads see its symbols. */
    void export() throws IOException {
        if (dlopen(path, ONLY_IF_LOADED | GLOBAL) == 0) {
            throw lastError();
        }
    }

    /** Makes room for another library of the same name. */
    void unload() throws IOException {
        if (dlclose(handle) != 0) {
            throw lastError();
        }
    }

    Function function(String name) throws IOException {
        long address = dlsym(handle, name);
        if (address == 0) {
            throw new IOException(Raw.toText(path) + " has no function " + name);
        }
        return Function.getFunction(new Pointer(address));
    }

    private static native long dlopen(byte[] path, int flags);

    private static native long dlsym(long handle, String name);

    private static native int dlclose(long handle);

    private static native String dlerror();
}
