package io.espalier.proof;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tla2sany.drivers.FrontEndException;
import tla2sany.drivers.SANY;
import tla2sany.modanalyzer.SpecObj;
import tla2sany.semantic.ModuleNode;
import tla2sany.semantic.TheoremNode;
import util.SimpleFilenameToStream;
import util.ToolIO;

/** The theorems of a module and of those that it extends, in order. Each may use those before it. */
record Proof(List<Theorem> theorems) {
    /**
     * Parses and translates a module.
     *
     * @param files the text of every module but the standard ones, by file name
     * @throws Unsupported if SANY rejects it, or a theorem cannot be translated
     */
    static Proof of(String module, Map<String, String> files) {
        ModuleNode root = parse(module, files);
        // A module that is extended along two paths is listed twice.
        List<TheoremNode> nodes = new ArrayList<>(new LinkedHashSet<>(List.of(root.getTheorems())));
        if (nodes.isEmpty()) {
            throw new Unsupported(module + " has no theorem");
        }
        List<Theorem> theorems = new ArrayList<>();
        Loops loops = new Loops();
        for (TheoremNode node : nodes) {
            theorems.add(Theorem.of(root, node, nodes.subList(0, theorems.size()), loops));
        }
        loops.requireAllUnfolded();
        return new Proof(theorems);
    }

    /** Returns the scripts that must be unsatisfiable. */
    List<Obligation> obligations() {
        List<Obligation> all = new ArrayList<>();
        for (Theorem theorem : theorems) {
            all.addAll(theorem.obligations());
        }
        return all;
    }

    /** Returns the scripts that must be satisfiable. */
    List<Obligation> hypotheses() {
        List<Obligation> all = new ArrayList<>();
        for (Theorem theorem : theorems) {
            all.addAll(theorem.hypotheses());
        }
        return all;
    }

    /** SANY keeps its state in static fields. */
    private static ModuleNode parse(String module, Map<String, String> files) {
        ToolIO.setMode(ToolIO.TOOL); // Otherwise it prints to standard output.
        ToolIO.reset();
        ByteArrayOutputStream complaints = new ByteArrayOutputStream();
        try (Sources sources = new Sources(files, Files.createTempDirectory("espalier-proof"))) {
            SpecObj spec = new SpecObj(module, sources);
            int status = SANY.frontEndMain(spec, module, new PrintStream(complaints, true, UTF_8));
            if (status != 0
                    || spec.getErrorLevel() != 0
                    || !spec.getSemanticErrors().isSuccess()) {
                throw new Unsupported(complaints.toString(UTF_8) + String.join("\n", ToolIO.getAllMessages()));
            }
            return spec.getExternalModuleTable().getRootModule();
        } catch (FrontEndException e) {
            throw new IllegalStateException(complaints.toString(UTF_8), e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** SANY reads only files, so each module that it asks for is written to a temporary folder. */
    private static final class Sources extends SimpleFilenameToStream implements AutoCloseable {
        private final Map<String, String> texts;
        private final Path folder;
        private final Set<Path> written = new LinkedHashSet<>();

        Sources(Map<String, String> texts, Path folder) {
            this.texts = texts;
            this.folder = folder;
        }

        @Override
        public File resolve(String name, boolean isModule) {
            String fileName = name.endsWith(".tla") ? name : name + ".tla";
            Path file = folder.resolve(fileName);
            try (InputStream standard = SANY.class.getResourceAsStream("/tla2sany/StandardModules/" + fileName)) {
                String text = standard != null ? new String(standard.readAllBytes(), UTF_8) : texts.get(fileName);
                if (text != null && written.add(file)) {
                    Files.writeString(file, text);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return file.toFile();
        }

        @Override
        public void close() throws IOException {
            for (Path file : written) {
                Files.delete(file);
            }
            Files.delete(folder);
        }
    }
}
