package webhook

import (
	"net/netip"
	"strings"
	"testing"
)

// Nothing here is dialled: the addresses are only judged.
func TestOnlyPublicAndAllowedAddressesMayBeReached(t *testing.T) {
	sender := NewSender(prefixes("10.1.0.0/16"))
	for want, addresses := range map[bool]string{
		true: "192.0.2.1 2001:db8::1 10.1.2.3 ::ffff:10.1.2.3",
		false: "127.0.0.2 0.0.0.0 10.2.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 224.0.0.1 255.255.255.255 " +
			":: ::1 fe80::1%eth0 fd00::1 ::ffff:127.0.0.1 ::7f00:1 64:ff9b::7f00:1 2002:7f00:1::",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if sender.mayReach(netip.MustParseAddr(address)) != want {
				t.Errorf("%s: want %v", address, want)
			}
		}
	}
	for address, ok := range map[string]bool{"https://hooks.invalid/a": true, "http://hooks.invalid": false, "ftp://hooks.invalid": false, "https://a:b@hooks.invalid": false, "": false} {
		if err := NewSender(nil).Check(address); (err == nil) != ok {
			t.Errorf("%q: got %v", address, err)
		}
	}
}
