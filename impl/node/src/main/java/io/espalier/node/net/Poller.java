package io.espalier.node.net;

import java.util.concurrent.locks.LockSupport;

/** How a thread waits for its node. With sockets it reads them meanwhile, so that no other thread has to wake it. */
public interface Poller {
    /** For a transport that has no work to give. */
    Poller PARKING = new Poller() {
        @Override
        public void await(Waiter waiter, long nanos) {
            LockSupport.parkNanos(nanos);
        }

        @Override
        public void wake(Thread thread) {
            LockSupport.unpark(thread);
        }
    };

    /** What a thread waits for. */
    interface Waiter {
        boolean isOver();
    }

    /** Returns when the wait is over, the time has passed or the thread is interrupted, and may return sooner. */
    void await(Waiter waiter, long nanos);

    /** Must follow when another thread has ended this one's wait. */
    void wake(Thread thread);
}
