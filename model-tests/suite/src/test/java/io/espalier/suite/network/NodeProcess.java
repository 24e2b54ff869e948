package io.espalier.suite.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.core.Group;
import io.espalier.core.ProcessName;
import io.espalier.node.Fence;
import io.espalier.node.Node;
import io.espalier.suite.network.TreePlan.Option;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The process on one of the {@link NodeHosts}. It runs the node with its argument's id, in one tree after another. It replies
 * to each line of input, and reports all that it is told, in lines of a topic, a colon and a text.
 */
final class NodeProcess {
    static final String WORLD = "world";

    private final int tree;
    private final TreePlan plan;
    private final Node node;
    private final NodeProcessMessages mail;
    private final Map<String, NodeProcessCalls> groups = new HashMap<>();

    private NodeProcess(int id, int tree, TreePlan plan) throws Exception {
        this.tree = tree;
        this.plan = plan;
        node = plan.start(tree, id);
        node.onLoss(lost -> lost.forEach(each -> report("lost", each)));
        mail = new NodeProcessMessages(node, tree);
        addGroup(WORLD, id, node.size(), node::allgather);
    }

    public static void main(String[] arguments) throws Exception {
        LeakWatch leaks = new LeakWatch();
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        NodeProcess current = null;
        for (String order = orders.readLine(); order != null; order = orders.readLine()) {
            List<String> words = List.of(order.split(" ", -1));
            Object reply = "";
            switch (words.get(0)) {
                case "pid" -> reply = ProcessHandle.current().pid();
                case "threads" -> reply = leaks.newThreads();
                case "descriptors" -> reply = leaks.newDescriptors();
                case "start" ->
                    current = new NodeProcess(
                            Integer.parseInt(arguments[0]),
                            number(words, 1),
                            TreePlan.parse(words.subList(2, words.size())));
                case "close" -> {
                    current.close();
                    // A buffer counts as leaked only once nothing refers to it.
                    current = null;
                }
                default -> reply = current.obey(words);
            }
            report("reply", reply);
        }
    }

    /** One write for each line, so that a process which is killed has reported all that it knew. */
    static void report(String topic, Object text) {
        byte[] line = (topic + ":" + text.toString().replace('\n', ' ') + "\n").getBytes(UTF_8);
        System.out.write(line, 0, line.length);
    }

    private Object obey(List<String> words) {
        switch (words.get(0)) {
            case "open" -> open(words.get(1), words.subList(2, words.size()));
            case "fence" ->
                groups.get(words.get(1))
                        .callUntil(number(words, 2), Duration.ofMillis(number(words, 3)), number(words, 4));
            case "halt" -> {
                return groups.get(words.get(1)).halt();
            }
            case "entered" -> {
                return node.status().done().stream().boxed().toList();
            }
            case "send" -> mail.send(number(words, 1), number(words, 2), number(words, 3));
            case "broadcast" -> mail.broadcast(number(words, 1), number(words, 2));
            case "stall" -> mail.stall();
            case "resume" -> mail.resume();
            default -> throw new IllegalArgumentException("no such order: " + words);
        }
        return "";
    }

    private void open(String name, List<String> nodes) {
        Group group = Group.of(nodes.stream()
                .map(id -> ProcessName.daemon(0, Integer.parseInt(id)))
                .toList());
        Fence fence = node.open(name, group, TreePlan.NEVER).join();
        addGroup(name, group.rankOf(node.name()), group.size(), fence::allgather);
    }

    private void addGroup(String name, int member, int size, NodeProcessCalls.Allgather allgather) {
        // At full speed, a trace would soon be too long to judge.
        Duration pause = Duration.ofMillis(plan.has(Option.TRACED) ? 10 : 0);
        groups.put(name, new NodeProcessCalls(tree, name, member, size, allgather, pause));
    }

    private void close() throws InterruptedException {
        for (NodeProcessCalls calls : groups.values()) {
            calls.end();
        }
        node.close();
    }

    private static int number(List<String> words, int index) {
        return Integer.parseInt(words.get(index));
    }
}
