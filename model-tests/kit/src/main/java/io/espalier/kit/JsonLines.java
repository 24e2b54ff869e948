package io.espalier.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.BiConsumer;
import org.checkerframework.checker.nullness.qual.Nullable;

/** Reads one JSON value from each line. Unlike the JDK's readers, it refuses an endless line before memory ends. */
public final class JsonLines {
    private static final int FILE_LINE_BYTES = 16 << 20;
    private static final int QUOTED_CHARACTERS = 80;

    /** The limit on a line bounds its strings. */
    private static final StreamReadConstraints ANY_STRING =
            StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build();

    private static final JsonMapper JSON = JsonMapper.builder(
                    JsonFactory.builder().streamReadConstraints(ANY_STRING).build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    private final InputStream in;
    private final int mostBytes;
    private final byte[] buffer = new byte[1 << 16];
    private int position;
    private int filled;
    private boolean afterReturn;
    private long number;
    private long bytes;
    private String lastLine = "";

    public JsonLines(InputStream in, int mostBytesInLine) {
        this.in = in;
        this.mostBytes = mostBytesInLine;
    }

    /** Whatever goes wrong, in the reader too, is a {@link BadInputException} that names the file and line. */
    public static void read(Path file, BiConsumer<SourceLine, Fields> reader) {
        try (InputStream in = Files.newInputStream(file)) {
            JsonLines lines = new JsonLines(in, FILE_LINE_BYTES);
            try {
                Fields line = lines.next();
                if (line == null) {
                    throw new BadInputException("the file is empty, so it has no events");
                }
                for (; line != null; line = lines.next()) {
                    reader.accept(new SourceLine(file, lines.number), line);
                }
            } catch (IllegalArgumentException e) {
                throw new SourceLine(file, lines.number).bad(String.valueOf(e.getMessage()));
            }
        } catch (IOException e) {
            throw TextFiles.problem(file, e);
        }
    }

    /** Returns the next line that is not blank, or null at the end. Throws {@link BadInputException}. */
    public @Nullable Fields next() throws IOException {
        for (String line = nextLine(); line != null; line = nextLine()) {
            String text = line.startsWith("\uFEFF") ? line.substring(1) : line;
            if (!text.isBlank()) {
                try {
                    lastLine = text;
                    return new Fields(JSON.readTree(text));
                } catch (NumberFormatException e) {
                    throw new BadInputException("a number is out of all range: " + shortened(text));
                } catch (JacksonException e) {
                    String why = String.valueOf(e.getOriginalMessage()).split("[:(\n]", 2)[0];
                    throw new BadInputException("not a whole line of JSON (" + why.strip() + "): " + shortened(text));
                }
            }
        }
        return null;
    }

    /** Returns a field of the last line as it was written. */
    public String verbatim(String field) throws IOException {
        try (JsonParser parser = JSON.createParser(lastLine)) {
            parser.nextToken();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                int start = (int) parser.currentTokenLocation().getCharOffset();
                parser.skipChildren().finishToken();
                if (name.equals(field)) {
                    return lastLine.substring(
                            start, (int) parser.currentLocation().getCharOffset());
                }
            }
        }
        throw new BadInputException("\"" + field + "\" is missing");
    }

    /** Returns whether more than blank space has arrived since the last line. It does not wait. */
    public boolean hasMoreReady() throws IOException {
        while (position < filled || (in.available() > 0 && fill())) {
            if (!Character.isWhitespace(buffer[position])) {
                return true;
            }
            position++;
        }
        return false;
    }

    /** Returns the number of the line that was read last. */
    public long number() {
        return number;
    }

    /** Returns how many bytes the lines so far have had. */
    public long bytes() {
        return bytes;
    }

    /** Returns as much of a user's text as a message has room for. */
    public static String shortened(String text) {
        return text.length() <= QUOTED_CHARACTERS ? text : text.substring(0, QUOTED_CHARACTERS) + "...";
    }

    private @Nullable String nextLine() throws IOException {
        number++;
        ByteArrayOutputStream line = new ByteArrayOutputStream(256);
        while (fill()) {
            position += afterReturn && buffer[position] == '\n' ? 1 : 0;
            afterReturn = false;
            int start = position;
            while (position < filled && buffer[position] != '\n' && buffer[position] != '\r') {
                position++;
            }
            line.write(buffer, start, position - start);
            if (line.size() > mostBytes) {
                throw new BadInputException("a line is longer than " + mostBytes + " bytes");
            } else if (position < filled) {
                afterReturn = buffer[position++] == '\r';
                return decode(line);
            }
        }
        return line.size() == 0 ? null : decode(line);
    }

    private boolean fill() throws IOException {
        if (position == filled) {
            position = 0;
            filled = Math.max(0, in.read(buffer));
        }
        return position < filled;
    }

    private String decode(ByteArrayOutputStream line) {
        bytes += line.size() + 1;
        try {
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(line.toByteArray()))
                    .toString();
        } catch (CharacterCodingException e) {
            throw new BadInputException("not UTF-8 text");
        }
    }
}
