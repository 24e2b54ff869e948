package io.espalier.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.kit.report.Timeline;
import io.espalier.launch.client.RemoteJob;
import io.espalier.launch.control.ToClient;
import io.espalier.launch.head.Server;
import io.espalier.launch.head.TreeOptions;
import io.espalier.launch.os.ThisProcess;
import io.espalier.launch.start.ClassArchive;
import io.espalier.placement.Host;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.checkerframework.checker.nullness.qual.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        sortOptions = false,
        description =
                "Keep a daemon on each host, for the jobs of run --on. It prints \"ready\", and runs until it is signalled.")
final class ServeCommand extends Subcommand {
    @Option(
            names = "--socket",
            paramLabel = "FILE",
            required = true,
            description = "Where this user's jobs are submitted.")
    Path socket = Path.of("");

    @Option(names = "--list", description = "Show the hosts and jobs of the server at that socket.")
    boolean list;

    @Option(
            names = {"-H", "--host", "--hosts"},
            paramLabel = "A:4,B:4",
            description = "The hosts, each with its slots. A name alone gives one slot.")
    List<String> lists = new ArrayList<>();

    @Option(
            names = {"-f", "--hostfile", "--machinefile"},
            paramLabel = "F",
            description = "A file of hosts. Default: the batch job's allocation, or localhost.")
    @Nullable
    Path hostfile;

    @Mixin
    DaemonOptions daemons = new DaemonOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (list) {
            show(RemoteJob.survey("" + socket));
            return Exit.OK;
        }
        TreeOptions tree = daemons.toSettings(Optional.empty());
        PlacementOptions placement = new PlacementOptions();
        placement.first.lists = lists;
        placement.first.hostfile = hostfile;
        List<Host> hosts = placement.hosts(List.of());
        ThisProcess.prepare();
        ClassArchive.ensure(JobMain.class);
        Server.runAndExit(hosts, tree, socket, new SubmittedJobs());
        return Exit.NO_VERDICT;
    }

    private void show(ToClient.Listing listing) {
        ObjectNode result = object();
        ArrayNode hosts = result.putArray("hosts");
        ArrayNode jobs = result.putArray("jobs");
        for (ToClient.ListedHost host : listing.hosts()) {
            hosts.addObject()
                    .put("name", host.name())
                    .put("state", host.state())
                    .put("slots", host.slots())
                    .put("free", host.free());
            say(Timeline.printable("host " + host.name() + ": " + host.state() + ", " + host.free() + " of "
                    + host.slots() + " slots free"));
        }
        for (ToClient.ListedJob job : listing.jobs()) {
            jobs.addObject()
                    .put("job", job.number())
                    .put("state", job.state())
                    .put("ranks", job.ranks())
                    .put("hosts", job.hosts())
                    .put("command", job.command());
            say(Timeline.printable("job " + job.number() + ": " + job.state() + ", " + job.ranks()
                    + (job.ranks() == 1 ? " rank on " : " ranks on ") + job.hosts() + ": " + job.command()));
        }
        sayJson(result);
    }
}
