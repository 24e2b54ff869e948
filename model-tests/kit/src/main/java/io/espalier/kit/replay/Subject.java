package io.espalier.kit.replay;

import io.espalier.core.Tree;
import io.espalier.core.fence.FenceInput;
import io.espalier.core.fence.Roster;
import io.espalier.core.fence.TreeFence;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Machine;
import io.espalier.core.machine.Payload;
import io.espalier.core.membership.Membership;
import io.espalier.core.membership.MembershipInput;
import io.espalier.kit.Model;
import io.espalier.kit.Term;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;

/** The Java side of a replay: how to make a protocol's machines, and its own inputs. */
public interface Subject {
    /** {@code initial} is the spec's variable {@code node} in the initial state. */
    Machine create(int node, Layout layout, Term initial);

    Input input(Term input);

    static Subject of(Model model) {
        return model.module().startsWith("Fence")
                ? new OfFence(Integer.parseInt(model.constant("Limit")))
                : new OfMembership();
    }

    /** {@link TreeFence}. */
    record OfFence(int limit) implements Subject {
        @Override
        public Machine create(int node, Layout layout, Term initial) {
            return new TreeFence(node, layout, roster(layout.tree(), initial), limit);
        }

        private static Roster roster(Tree tree, Term initial) {
            Map<Integer, Integer> homes = new TreeMap<>();
            for (int node = 0; node < tree.size(); node++) {
                Map<?, ?> calls =
                        (Map<?, ?>) initial.get((long) node).get("calls").value();
                for (Object member : calls.keySet()) {
                    homes.put(Integer.valueOf(String.valueOf(member)), node);
                }
            }
            boolean onePerNode =
                    homes.entrySet().stream().allMatch(home -> home.getKey().equals(home.getValue()));
            return onePerNode
                    ? Roster.onePerNode(homes.size())
                    : Roster.of(
                            tree, homes.values().stream().mapToInt(node -> node).toArray());
        }

        @Override
        public Input input(Term input) {
            return switch (input.kind()) {
                case "enter" -> {
                    String id = input.get("payload").get("id").text();
                    yield new FenceInput.Enter(
                            member(input), Payload.wrap(HexFormat.of().parseHex(id)));
                }
                case "deadline" -> new FenceInput.Deadline(member(input), round(input));
                case "expire" -> new FenceInput.Expire(member(input), round(input));
                case "cancel" -> new FenceInput.Cancel(member(input), round(input));
                case "conclude" -> new FenceInput.Conclude(round(input));
                case "adopt" -> new FenceInput.Adopt(input.get("lost").ranks());
                case "end" -> new FenceInput.End();
                default -> throw new IllegalArgumentException("no such input: " + input);
            };
        }

        private static int member(Term input) {
            return input.get("member").number();
        }

        private static int round(Term input) {
            return input.get("round").number();
        }
    }

    /** {@link Membership}. */
    record OfMembership() implements Subject {
        @Override
        public Machine create(int node, Layout layout, Term initial) {
            return new Membership(node, layout);
        }

        @Override
        public Input input(Term input) {
            return switch (input.kind()) {
                case "suspect" -> new MembershipInput.Suspect(input.get("peer").number());
                case "leave" -> new MembershipInput.Leave();
                default -> throw new IllegalArgumentException("no such input: " + input);
            };
        }
    }
}
