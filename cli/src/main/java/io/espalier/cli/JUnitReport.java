package io.espalier.cli;

import io.espalier.kit.TextFiles;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;
import org.checkerframework.checker.nullness.qual.Nullable;
import picocli.CommandLine.Option;

/** The option that writes a command's results as JUnit XML, which CI services display. */
final class JUnitReport {
    /** The kind is the name of the element that says what went wrong, or empty. */
    private record Case(String name, double seconds, String kind, String message, String details) {}

    @Option(names = "--junit", paramLabel = "FILE", description = "Also write the results as JUnit XML.")
    @Nullable
    Path file;

    private final List<Case> cases = new ArrayList<>();

    void passed(String name, double seconds) {
        cases.add(new Case(name, seconds, "", "", ""));
    }

    void failed(String name, double seconds, String message, String details) {
        cases.add(new Case(name, seconds, "failure", message, details));
    }

    void broke(String name, double seconds, String details) {
        cases.add(new Case(name, seconds, "error", "no verdict", details));
    }

    void write(String suite) {
        Path target = file;
        if (target != null) {
            try {
                TextFiles.write(target, xml(suite));
            } catch (XMLStreamException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    private String xml(String suite) throws XMLStreamException {
        StringWriter text = new StringWriter();
        XMLStreamWriter out = XMLOutputFactory.newFactory().createXMLStreamWriter(text);
        out.writeStartDocument("UTF-8", "1.0");
        out.writeStartElement("testsuite");
        out.writeAttribute("name", suite);
        out.writeAttribute("tests", "" + cases.size());
        for (String kind : List.of("failure", "error")) {
            out.writeAttribute(
                    kind + "s",
                    "" + cases.stream().filter(each -> each.kind().equals(kind)).count());
        }
        for (Case each : cases) {
            out.writeStartElement("testcase");
            out.writeAttribute("classname", suite);
            out.writeAttribute("name", legal(each.name()));
            out.writeAttribute("time", String.format(Locale.ROOT, "%.3f", each.seconds()));
            if (!each.kind().isEmpty()) {
                out.writeStartElement(each.kind());
                out.writeAttribute("message", legal(each.message()));
                out.writeCharacters(legal(each.details()));
                out.writeEndElement();
            }
            out.writeEndElement();
        }
        out.writeEndDocument();
        out.close();
        return text + "\n";
    }

    /** XML has no way to write most control characters. */
    private static String legal(String text) {
        return text.replaceAll("[\\p{Cc}&&[^\t\n\r]]", "?");
    }
}
