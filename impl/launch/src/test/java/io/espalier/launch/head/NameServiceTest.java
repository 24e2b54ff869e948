package io.espalier.launch.head;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.launch.control.Call;
import io.espalier.launch.control.Reply;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class NameServiceTest {
    private final NameService names = new NameService();
    private final List<Reply> replies = new ArrayList<>();

    private static Call.Entry entry(int world) {
        return new Call.Entry("port", Call.Entry.TEXT, ByteBuffer.wrap(new byte[] {(byte) world}), world, 0);
    }

    private Reply publish(int job, boolean once, boolean shared) {
        return names.publish(job, new Call.Publish(List.of(entry(job)), once, shared));
    }

    private Reply lookup(int job) {
        names.lookup(job, new Call.Lookup(List.of("port"), 0, 0), 0, replies::add);
        return replies.remove(0);
    }

    @Test
    void aJobFindsItsOwnNameFirstAndCannotTakeAnothersAway() {
        assertThat(publish(1, false, true)).isEqualTo(new Reply.Done());
        assertThat(names.unpublish(2, 2, 0, new Call.Unpublish(List.of("port"))))
                .isEqualTo(new Reply.Missing());
        assertThat(lookup(2)).isEqualTo(new Reply.Found(List.of(entry(1))));
        assertThat(publish(2, false, false)).isEqualTo(new Reply.Done());
        assertThat(publish(2, false, false)).isEqualTo(new Reply.Taken());
        assertThat(lookup(2)).isEqualTo(new Reply.Found(List.of(entry(2))));
        names.forget(1);
        assertThat(lookup(3)).isEqualTo(new Reply.Missing());
    }

    @Test
    void aNameForOneReaderGoesToTheFirstThatWaitsAndTheNextTimesOut() {
        names.lookup(1, new Call.Lookup(List.of("port"), 1, 0), 0, replies::add);
        names.lookup(1, new Call.Lookup(List.of("port"), 1, 5), 0, replies::add);
        publish(1, true, true);
        names.expire(4_999_999);
        assertThat(replies).containsExactly(new Reply.Found(List.of(entry(1))));
        names.expire(5_000_000);
        assertThat(replies).endsWith(new Reply.TimedOut());
    }
}
