import static org.junit.jupiter.api.Assertions.assertTrue;

import io.espalier.core.Shape;
import io.espalier.kit.api.Generators;
import io.espalier.kit.api.ModelCheck;
import io.espalier.kit.api.Schedule;
import java.nio.file.Path;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class FuzzTest {
    @Provide
    Arbitrary<Schedule> lossyBroadcasts() {
        return Generators.schedules(
                Arbitraries.just(Shape.binomial()),
                Generators.sizes(),
                Generators::groups,
                Arbitraries.just(Set.of("broadcasts", "growth")),
                Generators.faults());
    }

    @Property(seed = "1", tries = 50)
    void everyGuaranteeHolds(@ForAll("lossyBroadcasts") Schedule schedule) {
        schedule.assertHolds(Path.of("target/failures"));
    }

    @Test
    void theFenceHoldsOnMyTree() {
        assertTrue(ModelCheck.bounded(Shape.flat(), 1, 2).assertHolds() > 0);
    }
}
