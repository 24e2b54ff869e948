package io.espalier.launch.head;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.core.Group;
import io.espalier.core.Ranks;
import io.espalier.kit.api.SimulatedTree;
import io.espalier.kit.api.Simulation;
import io.espalier.launch.control.Call;
import io.espalier.launch.control.FromClient;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.control.Order;
import io.espalier.launch.control.OutputSettings;
import io.espalier.launch.control.Program;
import io.espalier.launch.control.Report;
import io.espalier.launch.control.Subset;
import io.espalier.launch.control.ToClient;
import io.espalier.node.Node;
import io.espalier.placement.Hosts;
import io.espalier.placement.Policy;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The head of {@code serve}, as users run it, on real nodes in the simulator. The checks are those of the module {@code Jobs}. */
class HeadSimulationTest {
    private static final int HOSTS = 3;
    private static final int SLOTS = 2;
    private static final int STEPS = 300;

    /** What befell a job, as the statuses that may follow from it, and what its client was told. */
    private static final class Story {
        final Set<Integer> harms = new HashSet<>();
        final Set<Integer> hosts = new HashSet<>();
        final List<Integer> ends = new ArrayList<>();
        final List<String> notes = new ArrayList<>();
        RunningJob job;
    }

    @Test
    void jobsEndOnceForTheirOwnCausesAndLeaveNothing() {
        Set<String> reached = new TreeSet<>();
        for (int seed = 1; seed <= Integer.getInteger("espalier.runs", 25); seed++) {
            try (SimulatedTree tree = Simulation.namedNodes(HOSTS + 1)
                    .seed(seed)
                    .configure(node -> node.standbys(0))
                    .start()) {
                new Run(tree, new Random(seed), reached).play();
            } catch (AssertionError e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
        assertThat(reached)
                .contains(
                        "status 0", "status 1", "status 3", "status 125", "status 130", "spawn", "subset", "host back");
    }

    private static final class Run implements Daemons, HostPool.Listener {
        private final SimulatedTree tree;
        private final Random random;
        private final Set<String> reached;
        private final Queue<Runnable> events = new ArrayDeque<>();
        private final Map<Integer, SimulatedDaemon> daemons = new TreeMap<>();
        private final Map<Integer, Node> restarting = new TreeMap<>();
        private final Set<Integer> crashed = new HashSet<>();
        private final List<Story> stories = new ArrayList<>();
        private final List<Subset> subsets = new ArrayList<>();
        private final Head head;

        Run(SimulatedTree tree, Random random, Set<String> reached) {
            this.tree = tree;
            this.random = random;
            this.reached = reached;
            Order.Prepare prepare = new Order.Prepare(List.of(), List.of(), "", false);
            HostPool.Setup setup = new HostPool.Setup(true, prepare, Duration.ofHours(1), Duration.ofSeconds(10));
            LongSupplier clock = () -> tree.now().toNanos();
            HostTable table = new HostTable(Hosts.parse("n[1-" + HOSTS + "]:" + SLOTS));
            head = new Head(
                    tree.node(0),
                    new HostPool(table, tree.node(0), this, setup, clock),
                    events::add,
                    clock,
                    this,
                    text -> {});
        }

        void play() {
            head.listen();
            head.hosts.start(head.hosts.table.all());
            for (int step = 0; step < STEPS; step++) {
                act(random.nextInt(100));
                pass();
            }
            tree.heal();
            for (int step = 0; step < 2_000 && (!head.jobs().isEmpty() || step < 40); step++) {
                withRank((daemon, world, rank, story) -> daemon.exit(world, rank, 0));
                pass();
            }
            assertThat(head.jobs()).as("jobs that never end").isEmpty();
            tree.pass(Duration.ofSeconds(30));
            stories.forEach(this::judge);
            daemons.values().forEach(daemon -> assertThat(daemon.parts).isEmpty());
            Node root = tree.node(0);
            IntStream.range(1, head.nextWorld())
                    .forEach(world -> assertThat(Jobs.mapOf(root, world)).isEmpty());
            // A name that was still in use would be refused for other members.
            subsets.forEach(subset -> root.open(subset.name(), Group.ofNodes(0, Ranks.of(0)), Duration.ofMinutes(1))
                    .join());
        }

        private void judge(Story story) {
            assertThat(story.ends).hasSize(1);
            int status = story.ends.get(0);
            reached.add("status " + status);
            if (status == 1) {
                assertThat(story.hosts).as("a refused job has no rank").isEmpty();
            } else if (status == 0) {
                assertThat(story.harms).doesNotContain(3);
            } else if (story.hosts.isEmpty() && status == 125) {
                assertThat(story.notes.get(0)).contains("the daemon on");
            } else {
                assertThat(story.harms).as("%s", story.notes).contains(status);
            }
        }

        private void act(int draw) {
            int node = 1 + random.nextInt(HOSTS);
            if (draw < 12) {
                submit(1 + random.nextInt(4));
            } else if (draw < 50) {
                withRank((daemon, world, rank, story) -> daemon.exit(world, rank, 0));
            } else if (draw < 53) {
                withRank((daemon, world, rank, story) -> {
                    story.harms.add(3);
                    daemon.exit(world, rank, 3);
                });
            } else if (draw < 58) {
                withRank((daemon, world, rank, story) -> daemon.report(
                        world,
                        new Report.Ask(
                                1, rank, new Call.Spawn(List.of(new Call.App(program(story), 1, "")), List.of()))));
            } else if (draw < 63) {
                withRank((daemon, world, rank, story) -> {
                    Subset subset = new Subset("own", List.of(new Subset.Part(world, Ranks.of(rank))));
                    subsets.add(subset);
                    reached.add("subset");
                    daemon.report(world, new Report.Opened(subset));
                    var unused = subset.open(daemon.node);
                });
            } else if (draw < 65) {
                withRank((daemon, world, rank, story) -> {
                    story.harms.add(130);
                    story.job.hear(new FromClient.Interrupt());
                });
            } else if (draw < 66 && daemons.containsKey(node - 1)) {
                crash(node - 1);
            } else if (draw < 70) {
                // For a few ticks, so that its reports are overtaken by the others'.
                tree.hold(node, 0);
                IntStream.range(0, random.nextInt(4)).forEach(unused -> {
                    withRank((daemon, world, rank, story) -> daemon.exit(world, rank, 0));
                    pass();
                });
                tree.release(node, 0);
            }
        }

        private void crash(int host) {
            crashed.add(host);
            daemons.remove(host);
            tree.crash(host + 1);
        }

        private void submit(int ranks) {
            Story story = new Story();
            stories.add(story);
            Submission.Options options = new Submission.Options(
                    new OutputSettings(true, false, "", false),
                    false,
                    false,
                    false,
                    true,
                    Optional.empty(),
                    Optional.empty(),
                    Duration.ofHours(1));
            Submission job = new Submission(
                    List.of(program(story)),
                    List.of(),
                    free -> new PendingPlacement(Policy.mapBy("slot")
                            .bindTo("none")
                            .request(
                                    free,
                                    List.of(io.espalier.placement.Program.anywhere()
                                            .withRanks(ranks)))),
                    options);
            story.job = head.submit(job, 0, word -> {
                if (word instanceof ToClient.End end) {
                    story.ends.add(end.status());
                } else if (word instanceof ToClient.Note note) {
                    story.notes.add(note.text());
                }
            });
        }

        private Program program(Story story) {
            return new Program(List.of("" + stories.indexOf(story)), List.of(), "/");
        }

        private interface RankAction {
            void take(SimulatedDaemon daemon, int world, int rank, Story story);
        }

        private void withRank(RankAction action) {
            List<Runnable> choices = new ArrayList<>();
            daemons.values()
                    .forEach(daemon -> daemon.parts.forEach((world, part) -> part.running()
                            .forEach(rank -> choices.add(() -> {
                                if (part.order().parent().exists()) {
                                    reached.add("spawn");
                                }
                                action.take(
                                        daemon,
                                        world,
                                        rank,
                                        stories.get(Integer.parseInt(part.order()
                                                .programs()
                                                .get(0)
                                                .command()
                                                .get(0))));
                            }))));
            if (!choices.isEmpty()) {
                choices.get(random.nextInt(choices.size())).run();
            }
        }

        private void pass() {
            tree.pass(Head.TICK);
            for (Runnable event = events.poll(); event != null; event = events.poll()) {
                event.run();
                noteHosts();
            }
            head.tick();
            noteHosts();
            daemons.values().forEach(daemon -> assertThat(daemon.ranks()).isLessThanOrEqualTo(SLOTS));
            for (int host : List.copyOf(restarting.keySet())) {
                if (!tree.node(host + 1).equals(restarting.get(host))) {
                    restarting.remove(host);
                    crashed.remove(host);
                    daemons.put(host, new SimulatedDaemon(tree.node(host + 1), host));
                    reached.add("host back");
                }
            }
        }

        /** A job may fail for a host that has crashed only if it has ranks there. */
        private void noteHosts() {
            for (Story story : stories) {
                for (World world : story.job.worlds) {
                    for (int host : world.ranks.hostsOf(world.ranks.all())) {
                        story.hosts.add(host);
                        if (crashed.contains(host)) {
                            story.harms.add(125);
                        }
                    }
                }
            }
        }

        @Override
        public void start(Ranks hosts) {
            for (int host : hosts) {
                if (crashed.contains(host)) {
                    restarting.put(host, tree.node(host + 1));
                    tree.restart(host + 1);
                } else {
                    daemons.put(host, new SimulatedDaemon(tree.node(host + 1), host));
                }
            }
        }

        @Override
        public void admit(int host) {
            throw new AssertionError("a named tree admits by itself");
        }

        @Override
        public CompletableFuture<Boolean> dismiss(int host) {
            assertThat(crashed).as("hosts that are given up").contains(host);
            return CompletableFuture.completedFuture(true);
        }
    }
}
