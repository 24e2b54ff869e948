package io.espalier.kit;

import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.machine.Layout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The spec's modules, and the models that its models.txt lists. */
public final class Models {
    private static final int MOST_NODES = 8;
    private static final int MOST_ROUNDS = 9;
    private static final int MOST_BYTES = 16 << 20;
    private static final String CATALOGUE = "models.txt";
    private static final Map<String, String> SPEC = readSpec();

    private Models() {}

    /** Returns the models of these tiers, in the catalogue's order. */
    public static List<Model> inTiers(String... tiers) {
        return rows().filter(row -> List.of(tiers).contains(row.get(1)))
                .map(Models::parse)
                .toList();
    }

    /** Returns whether this is the name of a model that takes only seconds. */
    public static boolean isBrief(String name) {
        return rows().anyMatch(row ->
                row.get(0).equals(name) && !List.of("full", "deep").contains(row.get(1)));
    }

    /** Returns whether a model has this module from Espalier's spec, and not from a user. */
    public static boolean isBundled(Model model, String module) {
        String text = SPEC.get(module + ".tla");
        return text != null && text.equals(model.files().get(module + ".tla"));
    }

    public static Model named(String name) {
        return rows().filter(row -> row.get(0).equals(name))
                .map(Models::parse)
                .findFirst()
                .orElseThrow(() -> new BadInputException("there is no model '" + name + "'; --list shows them all"));
    }

    /**
     * Returns the fence on one tree in both release modes. A tree of up to three nodes, or a {@code deep} one, gets each
     * fault kind in turn. For a larger one that takes long, so it gets the network's faults, and random walks with all.
     */
    public static List<Model> bounded(Shape shape, int nodes, int rounds, boolean deep) {
        if (nodes < 1 || nodes > MOST_NODES || rounds < 1 || rounds > MOST_ROUNDS) {
            throw new BadInputException(
                    "a model has 1 to " + MOST_NODES + " nodes and 1 to " + MOST_ROUNDS + " rounds");
        }
        List<String> bases = nodes <= 3 || deep
                ? List.of("fence-3-timeout", "fence-3-cancel", "fence-3-crash")
                : List.of("fence-4", "fence-4-walks");
        List<Model> models = new ArrayList<>();
        for (String base : bases) {
            for (Release release : List.of(Release.TREE, Release.DIRECT)) {
                Model model = named(base).with("Rounds=" + rounds).on(new Layout(shape.tree(nodes), release));
                String name = base.replaceFirst("[0-9]+", "" + nodes) + "-" + release;
                models.add(new Model(name, model.module(), model.files(), model.config(), null, model.walks()));
            }
        }
        return models;
    }

    /** Returns one of the spec's modules with one of its configurations, both named without an extension. */
    public static Model of(String name, String module, String configuration) {
        return new Model(name, module, SPEC, text(configuration + ".cfg"), null, 0);
    }

    /** Returns a user's model. It may extend the modules beside it, and Espalier's. */
    public static Model read(Path module, Path config) {
        String name = String.valueOf(module.getFileName()).replaceFirst("\\.tla$", "");
        for (Path file : List.of(module, config)) {
            if (!Files.isRegularFile(file)) {
                throw new BadInputException(file + (Files.exists(file) ? ": not a regular file" : ": no such file"));
            }
        }
        try {
            Map<String, String> files = new HashMap<>(SPEC);
            files.putAll(readFolder(module.toAbsolutePath().resolveSibling("."), ".tla"));
            return new Model(name, name, files, readText(config), null, 0);
        } catch (IOException e) {
            throw new BadInputException("cannot read " + e.getMessage());
        }
    }

    private static Stream<List<String>> rows() {
        return text(CATALOGUE)
                .lines()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .map(line -> List.of(line.split(" +")));
    }

    private static Model parse(List<String> row) {
        Model model = of(row.get(0), row.get(2), row.get(3));
        String violates = null;
        int walks = 0;
        List<String> witnesses = List.of();
        for (String change : row.subList(4, row.size())) {
            String value = change.substring(change.indexOf('=') + 1);
            if (change.startsWith("violates=")) {
                violates = value;
                model = model.checking("INVARIANTS", value);
            } else if (change.startsWith("witnesses=")) {
                witnesses = List.of(value.split(",", -1));
            } else if (change.startsWith("simulate=")) {
                walks = Integer.parseInt(value);
            } else {
                model = model.with(change);
            }
        }
        return new Model(model.name(), model.module(), SPEC, model.config(), violates, walks, witnesses);
    }

    private static String text(String file) {
        String text = SPEC.get(file);
        if (text == null) {
            throw new IllegalArgumentException("the spec has no file " + file);
        }
        return text;
    }

    private static Map<String, String> readSpec() {
        URL catalogue = Models.class.getResource("/espalier-spec/" + CATALOGUE);
        if (catalogue == null) {
            throw new IllegalStateException("espalier-spec is not on the class path");
        }
        try {
            URI uri = catalogue.toURI();
            // Within a Maven build, the spec may be a folder and not yet a jar.
            try (FileSystem jar = "jar".equals(uri.getScheme()) ? FileSystems.newFileSystem(uri, Map.of()) : null) {
                Path file = jar == null ? Path.of(uri) : jar.provider().getPath(uri);
                return Map.copyOf(readFolder(file.resolveSibling("."), ""));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Map<String, String> readFolder(Path folder, String ending) throws IOException {
        Map<String, String> files = new HashMap<>();
        try (Stream<Path> paths = Files.list(folder.normalize())) {
            for (Path path : paths.filter(Files::isRegularFile).toList()) {
                if (path.toString().endsWith(ending)) {
                    files.put(String.valueOf(path.getFileName()), readText(path));
                }
            }
        }
        return files;
    }

    /** TLC's parsers stumble over a byte order mark. */
    private static String readText(Path file) throws IOException {
        return new String(TextFiles.readBytes(file, MOST_BYTES), StandardCharsets.UTF_8).replaceFirst("^\uFEFF", "");
    }
}
