package io.espalier.core.node;

import io.espalier.core.Group;
import io.espalier.core.MapException;
import io.espalier.core.NodeMap;
import io.espalier.core.ProcessMap;
import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.core.codec.Decoder;
import io.espalier.core.codec.Encoder;
import io.espalier.core.fence.GroupMembers;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Parcel;
import io.espalier.core.machine.Payload;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * The node map, the jobs and the named groups. Only broadcasts change them, so all nodes go through the same states
 * (B2). The data of a launch or an opening says where each member is, and so means the same whenever it is read.
 */
public final class GroupTable {
    /** A job has a number and no name, and any other group the reverse. */
    private record Key(int job, String name) {}

    private static final Key VIEW = new Key(-1, "");

    private record Filed(Key key, GroupInfo group, Payload data) {}

    private final Setup setup;
    private final int groupLimit;
    private final Map<Long, Filed> byId = new TreeMap<>();
    private final Map<Key, Filed> byKey = new HashMap<>();
    private NodeMap nodeMap;
    private Layout layout;
    private int size;

    /** It is kept after its release, because the next view prefers its members. */
    private @Nullable Filed lastView;

    GroupTable(Setup setup, Layout layout, int groupLimit) {
        this.setup = setup;
        this.groupLimit = groupLimit;
        this.layout = layout;
        this.nodeMap = NodeMap.builder(setup.family()).build();
        this.size = setup.size();
    }

    /** Follows the start of a term, by which {@code joined} ids have been given. */
    void moveTo(Layout next, int joined) {
        layout = next;
        size = joined;
    }

    // Questions

    /** Returns how many daemons have joined, lost ones included. */
    public int size() {
        return size;
    }

    public NodeMap nodeMap() {
        return nodeMap;
    }

    public Optional<GroupInfo> group(long id) {
        return Optional.ofNullable(byId.get(id)).map(Filed::group);
    }

    /** Returns the open groups, in the order of their ids. */
    List<GroupInfo> all() {
        return byId.values().stream().map(Filed::group).toList();
    }

    /** Returns the names of the open groups, by id. */
    public Map<Long, String> names() {
        Map<Long, String> names = new TreeMap<>();
        byId.forEach((id, filed) -> names.put(id, filed.group().name()));
        return names;
    }

    /** Returns the latest view, though it may have been released. */
    public Optional<GroupInfo> lastView() {
        return Optional.ofNullable(lastView).map(Filed::group);
    }

    long viewCount() {
        return lastView().map(GroupInfo::view).map(GroupInfo.View::number).orElse(0L);
    }

    public Optional<GroupInfo> findJob(int job) {
        return Optional.ofNullable(byKey.get(new Key(job, ""))).map(Filed::group);
    }

    public Optional<GroupInfo> findNamed(String name) {
        return Optional.ofNullable(byKey.get(new Key(ProcessName.DAEMONS, name)))
                .map(Filed::group);
    }

    /** Throws {@link MapException} if no such job is running. */
    public GroupInfo job(int job) {
        return findJob(job).orElseThrow(() -> unknown(job));
    }

    public ProcessMap processMap(int job) {
        return findJob(job).map(GroupInfo::map).orElseThrow(() -> unknown(job));
    }

    private static MapException unknown(int job) {
        return new MapException(MapException.UNKNOWN_JOB, "no job " + job + " is running");
    }

    /** Returns the daemon that is, or hosts, a process of this family. A daemon need not have joined yet. */
    public int home(ProcessName process) {
        if (process.family() != setup.family()) {
            throw new MapException(MapException.FOREIGN_DAEMON, process + " is not of family " + setup.family());
        }
        GroupMembers roster = process.job() == ProcessName.DAEMONS
                ? GroupMembers.onePerNode(setup.isNamed() ? size : setup.maxSize())
                : job(process.job()).roster();
        if (process.rank() < 0 || process.rank() >= roster.size()) {
            throw new MapException(
                    MapException.RANK_OUT_OF_RANGE, "there is no " + process + " among " + roster.size());
        }
        return roster.home(process.rank());
    }

    // Writing requests

    public Payload launching(ProcessMap map) {
        int[] homes = IntStream.range(0, map.size())
                .map(rank -> daemonOn(map.node(rank)))
                .toArray();
        return Payload.wrap(seats("", homes).block(map.encode()).toArray());
    }

    /** The members' names are there only so that two openings of one name can be compared. */
    public Payload opening(String name, Group group) {
        return Payload.wrap(seats(
                        name, group.members().stream().mapToInt(this::home).toArray())
                .column(group.members().stream().mapToInt(ProcessName::job).toArray())
                .column(group.members().stream().mapToInt(ProcessName::rank).toArray())
                .toArray());
    }

    private static Encoder seats(String name, int[] homes) {
        if (homes.length == 0 || homes.length > ProcessMap.MOST_RANKS) {
            throw new IllegalArgumentException("a fence needs from 1 to " + ProcessMap.MOST_RANKS + " members");
        }
        return new Encoder().text(name).number(homes.length).column(homes);
    }

    /** Until there is a node map, node i is daemon i. */
    private int daemonOn(int node) {
        if (nodeMap.size() == 0 && node >= size) {
            throw new MapException(MapException.NODE_OUT_OF_RANGE, "a tree of " + size + " has no node " + node);
        }
        return nodeMap.size() == 0
                ? node
                : nodeMap.daemon(node)
                        .orElseThrow(() -> new MapException(MapException.NO_DAEMON, nodeMap.host(node) + " has none"));
    }

    /** Returns the nodes that this map would add, and throws if the tree cannot have it. */
    public Ranks newcomersOf(NodeMap map) {
        int daemons = map.daemons().size();
        if (map.family() != setup.family()) {
            throw new MapException(MapException.FOREIGN_DAEMON, "the map is of family " + map.family());
        } else if (!map.daemons().equals(Ranks.range(0, daemons)) || daemons < size || daemons > setup.maxSize()) {
            throw new IllegalArgumentException(
                    "the map has the daemons " + map.daemons() + ", but needs all from 0 on: " + "at least the " + size
                            + " that have joined, and at most the max size of " + setup.maxSize());
        } else if (!setup.growsInPlace(daemons)) {
            throw new IllegalArgumentException("shape " + setup.shape() + " would move nodes at size " + daemons);
        }
        byId.values().forEach(filed -> requireInPlace(filed.group(), map));
        return Ranks.range(size, daemons);
    }

    /** A process map speaks of nodes by their index, which must go on meaning the same daemon while its job runs. */
    private static void requireInPlace(GroupInfo group, NodeMap nodes) {
        ProcessMap job = group.map();
        for (int rank = 0; job != null && rank < job.size(); rank++) {
            int node = job.node(rank);
            int daemon = nodes.size() == 0 ? node : nodes.daemon(node).orElse(-1);
            if (daemon != group.roster().home(rank)) {
                throw new IllegalArgumentException(group.name() + " has daemon "
                        + group.roster().home(rank) + " as node " + node + ", and the node map has not");
            }
        }
    }

    /** Newcomers have missed all earlier broadcasts, so this one brings what those left behind. */
    Payload growing(NodeMap map, Payload contacts) {
        return Payload.wrap(writeGroups(new Encoder().block(map.encode()).block(contacts.toArray())));
    }

    /** The same for the newcomer to a named tree, which has no node map. */
    Payload snapshot() {
        return Payload.wrap(writeGroups(new Encoder()));
    }

    private byte[] writeGroups(Encoder out) {
        List<Filed> others = byId.values().stream()
                .filter(filed -> !filed.key().equals(VIEW))
                .toList();
        out.number(others.size());
        others.forEach(filed -> out.number(filed.group().id())
                .number(filed.key().job())
                .block(filed.data().toArray()));
        Filed view = lastView;
        if (view == null) {
            return out.number(0).toArray();
        }
        long id = view.group().id();
        return out.number(id)
                .number(byId.containsKey(id) ? 1 : 0)
                .block(view.data().toArray())
                .toArray();
    }

    // Reading them

    /** Returns the group that this launch or opening asks for, if it is there already. Throws if it cannot be had. */
    Optional<GroupInfo> existing(Parcel request) {
        Filed known =
                byKey.get(new Key(request.job(), new Decoder(request.data().view()).text()));
        if (known != null) {
            if (!known.data().equals(request.data())) {
                throw new IllegalArgumentException("'" + known.group().name() + "' is in use for other members");
            }
            return Optional.of(known.group());
        } else if (byId.size() >= groupLimit) {
            throw new IllegalArgumentException(
                    "the root's group limit of " + groupLimit + " is reached; release a job or group first");
        }
        Filed asked = read(0, request.job(), request.data());
        Ranks absent = asked.group().roster().hosts().minus(Ranks.range(0, size));
        if (!absent.isEmpty()) {
            throw new IllegalArgumentException(
                    "daemon " + absent.stream().max().orElseThrow() + " has not joined the tree");
        }
        requireInPlace(asked.group(), nodeMap);
        return Optional.empty();
    }

    GroupInfo add(long id, int job, Payload data) {
        Filed filed = read(id, job, data);
        byId.put(id, filed);
        byKey.put(filed.key(), filed);
        return filed.group();
    }

    GroupInfo addView(long id, Payload data) {
        ViewEntry entry = ViewEntry.decode(data);
        GroupInfo group = new GroupInfo(
                id,
                "view " + entry.number(),
                ProcessName.DAEMONS,
                GroupMembers.of(layout, entry.nodes().stream().toArray()),
                null,
                new GroupInfo.View(
                        entry.number(),
                        entry.seats().stream().map(ViewEntry.Seat::name).toList()));
        Filed filed = new Filed(VIEW, group, data);
        lastView = filed;
        byId.put(id, filed);
        return group;
    }

    private Filed read(long id, int job, Payload data) {
        Decoder in = new Decoder(data.view());
        Key key = new Key(job, in.text());
        GroupMembers roster = GroupMembers.of(layout, homes(in));
        GroupInfo group = job == ProcessName.DAEMONS
                ? new GroupInfo(id, key.name(), job, roster, null)
                : new GroupInfo(id, "job " + job, job, roster, ProcessMap.decode(in.block()));
        return new Filed(key, group, data);
    }

    private int[] homes(Decoder in) {
        return in.column(in.upTo(ProcessMap.MOST_RANKS), 0, setup.idLimit() - 1);
    }

    void remove(long id) {
        Filed filed = byId.remove(id);
        if (filed != null) {
            byKey.remove(filed.key());
        }
    }

    /** Returns the contacts that came with the map. */
    Payload grow(Payload data) {
        Decoder in = new Decoder(data.view());
        nodeMap = NodeMap.decode(in.block());
        size = nodeMap.daemons().size();
        Payload contacts = Payload.wrap(in.block());
        readGroups(in);
        return contacts;
    }

    void restore(Payload snapshot) {
        readGroups(new Decoder(snapshot.view()));
    }

    private void readGroups(Decoder in) {
        for (int left = in.count(); left > 0; left--) {
            long id = in.number();
            int job = in.upTo(Integer.MAX_VALUE);
            Payload opening = Payload.wrap(in.block());
            if (!byId.containsKey(id)) {
                add(id, job, opening);
            }
        }
        long view = in.number();
        if (view > 0 && lastView == null) {
            boolean isOpen = in.number() == 1;
            addView(view, Payload.wrap(in.block()));
            if (!isOpen) {
                remove(view);
            }
        }
    }
}
