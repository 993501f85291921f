package inspect

import (
	"strings"
	"testing"
)

// No address here is listened on.
func TestOnlyLoopbackIsListenedOnUnlessAllowed(t *testing.T) {
	for address, want := range map[string]string{
		":80": "127.0.0.1:80", "localhost:0": "127.0.0.1:0", "127.0.0.2:80": "127.0.0.2:80", "[::1]:80": "[::1]:80",
		"0.0.0.0:80": "AllowRemote", "[::]:80": "AllowRemote", "192.0.2.1:80": "AllowRemote", "lab.example:80": "AllowRemote",
		"8080": "as in localhost:8080", "": "as in localhost:8080",
	} {
		got, err := listenAddress(address, false)
		if err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q, %v, want %s", address, got, err, want)
		}
		if got, _ := listenAddress(address, true); want == "AllowRemote" && got != address {
			t.Errorf("%q with AllowRemote: got %q", address, got)
		}
	}
}
