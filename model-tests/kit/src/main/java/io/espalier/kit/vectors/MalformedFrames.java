package io.espalier.kit.vectors;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.node.wire.Frames;
import io.espalier.node.wire.WireException;
import java.util.HexFormat;

/** Frames with one defect each. The reasons are the real decoder's. */
final class MalformedFrames {
    private static final String ZERO = "0000000000000000 ";
    private static final String ONE = "0000000000000001 ";
    private static final String ROUNDLESS = ZERO + ZERO + ZERO;
    private static final String ROUND_ONE = ZERO + ONE + ZERO;
    private static final String CONTRIBUTION = "0220" + ROUND_ONE + "00000000" + ZERO;
    private static final String REPORT = "0221" + ROUND_ONE + ZERO + "000000 ";
    private static final String SUSPICION = "0211" + ROUNDLESS;
    private static final String LETTER = "0230" + ROUND_ONE + "0000 00000001 0000 00000002";
    private static final String AFTER_PURPOSE = "00000001" + ONE + "00000000 00000000 00000000";
    private static final String MAX_SIZE = HexFormat.of().toHexDigits(FrameVectors.MAX_SIZE);

    private final ArrayNode cases = Json.array();

    ObjectNode all() {
        framing();
        values();
        collections();
        return Json.object().put("maxSize", FrameVectors.MAX_SIZE).set("frames", cases);
    }

    private void framing() {
        add("an empty frame", "");
        add("version 1", "0103 00000005");
        add("version 3", "0303 00000005");
        add("an unknown type", "027f" + ROUNDLESS);
        add("a lookup that lacks a byte", "0203 000000");
        add("a lookup with a byte to spare", "0203 00000005 00");
        add("text longer than its frame", "0202 ffff 61");
        add("a parcel longer than its frame", LETTER + "00" + AFTER_PURPOSE + "7fffffff");
    }

    private void values() {
        add("a node equal to the max size", "0203" + MAX_SIZE);
        add("a node with its top bit set", "0203 ffffffff");
        add(
                "a view above the max size",
                "0212" + ROUNDLESS + ONE + "00000000" + HexFormat.of().toHexDigits(FrameVectors.MAX_SIZE + 1));
        add("a number of 2^63", "0210" + ROUNDLESS + "8000000000000000");
        add("a group of 2^63", "0222 8000000000000000" + ONE + ZERO + "00");
        add("a flag of 2", "0222" + ROUND_ONE + "02");
        add("an address of 3 bytes", "0204 00000005 0000 01 03 03 c00002 1bcd 18");
        add("a prefix of 33 bits for IPv4", "0204 00000005 0000 01 03 04 c0000201 1bcd 21");
        add("transport 4", "0204 00000005 0000 01 04 0000");
        add("more doors than bytes", "0204 00000005 0000 ff 02 0001 2f");
        add("a daemon with its top bit set", "0231" + ROUND_ONE + "0000 80000000 0000 00000000");
        add("a life of 0", "0201" + ZERO + ONE + "00 0000 00 0000");
        add("an intro with purpose 3", "0201" + ONE + ONE + "03 0000 00 0000");
        add("a last member equal to the max size", "0220" + ROUND_ONE + MAX_SIZE + ZERO + "00000000");
        add("cause 6", "0223" + ROUND_ONE + ZERO + "06" + "00000000".repeat(5) + "00 00000000");
        add("purpose 10", LETTER + "0a" + AFTER_PURPOSE + "00000000");
    }

    private void collections() {
        add("a range that runs backwards", SUSPICION + "00000001 00000002 00000001");
        add("ranges that touch", SUSPICION + "00000002 00000001 00000001 00000002 00000002");
        add("ranges that overlap", SUSPICION + "00000002 00000001 00000003 00000003 00000004");
        add("ranges that descend", SUSPICION + "00000002 00000005 00000005 00000001 00000001");
        add("more ranges than bytes", SUSPICION + "7fffffff 00000001 00000001");
        add("a report whose ranges touch", REPORT + "00000002 00000001 00000001 00000002 00000002" + ZERO);
        add("a report whose range runs backwards", REPORT + "00000001 00000002 00000001" + ZERO);
        add("more rounds than bytes", "0213" + ROUNDLESS + "ffffffff" + ZERO + ONE);
        add("a group twice", "0213" + ROUNDLESS + "00000002" + ONE + ZERO + ONE + ONE);
        add("more entries than bytes", CONTRIBUTION + "7fffffff");
        add("no arrays, though the count says so", CONTRIBUTION + "80000000 00000000");
        add("operation 6", CONTRIBUTION + "80000000 00000001 06 00000001 00000001 00000001 00000000");
        add("an array of no member", CONTRIBUTION + "80000000 00000001 00 00000000 00000000");
        add("an array of 1 byte", CONTRIBUTION + "80000000 00000001 00 00000001 00000001 00000001 00000001 0a");
        add("an empty payload", CONTRIBUTION + "00000001 00000001 00000000");
        add("a payload of 2^31 bytes", CONTRIBUTION + "00000001 00000001 80000000");
        add("a member twice", CONTRIBUTION + "00000002 00000001 00000001 0a 00000001 00000001 0b");
        add("members that descend", CONTRIBUTION + "00000002 00000002 00000001 0a 00000001 00000001 0b");
        add("a member of group 0 equal to the max size", CONTRIBUTION + "00000001" + MAX_SIZE + "00000001 0a");
        add(
                "a member 2^24 of group 1",
                "0220" + ONE + ONE + ZERO + "00000000" + ZERO + "00000001 01000000 00000001 0a");
    }

    private void add(String name, String afterLength) {
        String body = afterLength.replace(" ", "");
        String hex = HexFormat.of().toHexDigits(body.length() / 2) + body;
        try {
            Frames.decode(HexFormat.of().parseHex(hex), FrameVectors.MAX_SIZE);
        } catch (WireException e) {
            cases.addObject().put("name", name).put("hex", hex).put("reason", String.valueOf(e.getMessage()));
            return;
        }
        throw new IllegalStateException("the decoder accepts " + name);
    }
}
