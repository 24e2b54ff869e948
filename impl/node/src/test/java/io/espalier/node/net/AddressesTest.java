package io.espalier.node.net;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AddressesTest {
    @ParameterizedTest
    @CsvSource({
        "192.0.2.1, 192.0.2.1:7",
        "0:0:0:0:0:0:0:1, [::1]:7",
        "0:0:0:0:0:0:0:0, [::]:7",
        "2001:db8:0:0:0:0:0:0, [2001:db8::]:7",
        "2001:db8:0:1:1:1:10:0, [2001:db8:0:1:1:1:10:0]:7",
        "2001:0:0:1:0:0:0:1, [2001:0:0:1::1]:7",
        "2001:db8:0:0:1:0:0:1, [2001:db8::1:0:0:1]:7"
    })
    void anAddressIsAsShortAsRfc5952MakesIt(String ip, String text) {
        assertThat(Addresses.text(new InetSocketAddress(ip, 7))).isEqualTo(text);
    }

    @ParameterizedTest
    @CsvSource({"head, head:7", "::1, [::1]:7", "[::1], [::1]:7"})
    void aNameStaysAsItWasGiven(String host, String text) {
        assertThat(Addresses.text(InetSocketAddress.createUnresolved(host, 7))).isEqualTo(text);
    }
}
