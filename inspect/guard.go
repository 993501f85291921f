package inspect

import (
	"crypto/subtle"
	"net"
	"net/http"
	"strings"
)

// policy lets the page load its own files and call its own server, and nothing else.
// Trusted types make the browser refuse any attempt to turn a string into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

func setSafeHeaders(header http.Header) {
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin") // with no-referrer, a POST may hide its Origin
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
}

// admit refuses a request from another machine or another site. A site can point a name
// of its own at 127.0.0.1, and then differs from the real page only in its Host.
// The page's own files need no token, as they hold nothing of the world.
func (c *config) admit(r *http.Request, isFile bool) error {
	host := hostOf(r.Host)
	origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
	given, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	switch {
	case len(r.RequestURI) > maxURL:
		return refuse(http.StatusRequestURITooLong, "the address has %d bytes, and the limit is %d", len(r.RequestURI), maxURL)
	case c.token == "" && !isLoopback(hostOf(r.RemoteAddr)):
		return refuse(http.StatusForbidden, "the inspector serves only its own machine, unless the program has AllowRemote")
	case c.token == "" && !strings.EqualFold(host, "localhost") && !isLoopback(host):
		return refuse(http.StatusForbidden, "the Host %q is foreign: open the inspector as localhost", r.Host)
	case origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host:
		return refuse(http.StatusForbidden, "the Origin %q is foreign: only the inspector's own page may ask", origin)
	case isFile:
	case site != "" && site != "same-origin" && site != "none":
		return refuse(http.StatusForbidden, "the request comes from another site: only the inspector's own page may ask")
	case c.token != "" && subtle.ConstantTimeCompare([]byte(given), []byte(c.token)) != 1:
		return refuse(http.StatusUnauthorized, "the token is missing or wrong: open the page with #token=… after its address")
	}
	return nil
}

// hostOf drops the port, if there is one, and the brackets of an IPv6 address.
func hostOf(address string) string {
	if host, _, err := net.SplitHostPort(address); err == nil {
		return host
	}
	return strings.TrimSuffix(strings.TrimPrefix(address, "["), "]")
}
