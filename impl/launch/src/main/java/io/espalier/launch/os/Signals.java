package io.espalier.launch.os;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Catches a signal that has no shutdown hook. The JDK's only way is a class that javac will not let us name. */
public final class Signals {
    public static final int USR1 = 10;
    public static final int USR2 = 12;

    private Signals() {}

    /** The name is without {@code SIG}. The action runs on a new thread each time. */
    public static void on(String name, Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            MethodHandle run = MethodHandles.publicLookup()
                    .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                    .bindTo(action);
            Object caught = signal.getConstructor(String.class).newInstance(name);
            Object proxy =
                    MethodHandleProxies.asInterfaceInstance(handler, MethodHandles.dropArguments(run, 0, signal));
            if (proxy != null) {
                signal.getMethod("handle", signal, handler).invoke(caught, caught, proxy);
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("this Java lacks the module jdk.unsupported", e);
        }
    }
}
