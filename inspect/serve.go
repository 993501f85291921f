package inspect

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/colonnade-ecs/colonnade/scheduler"
)

// A Server serves the inspector of one scheduler.
type Server struct {
	// URL is the address to open in a browser. It includes the token of [AllowRemote].
	URL string

	http    *http.Server
	handler *handler
}

// Serve listens on address, such as "localhost:8080", and serves [Handler] in the
// background. Port 0 picks a free one, and an empty host means localhost. Any host but
// that or a loopback address is an error without [AllowRemote].
func Serve(s *scheduler.Scheduler, address string, options ...Option) (*Server, error) {
	config := configure(options)
	local, err := listenAddress(address, config.token != "")
	if err != nil {
		return nil, fmt.Errorf("inspect: cannot serve on %q: %w", address, err)
	}
	portOf("Serve", s) // so that a misuse panics before anything listens
	listener, err := net.Listen("tcp", local)
	if err != nil {
		return nil, fmt.Errorf("inspect: %w", err)
	}
	h := newHandler(s, config)
	server := &Server{URL: "http://" + listener.Addr().String() + "/", handler: h}
	if config.token != "" {
		server.URL += "#token=" + config.token
	}
	server.http = &http.Server{
		Handler: h, MaxHeaderBytes: maxHeader,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: slowestRequest, WriteTimeout: slowestRequest, IdleTimeout: time.Minute,
	}
	go func() { _ = server.http.Serve(listener) }() // it ends with Close
	return server, nil
}

// listenAddress checks an address without looking up any name.
func listenAddress(address string, remote bool) (string, error) {
	host, port, err := net.SplitHostPort(address)
	switch {
	case err != nil:
		return "", fmt.Errorf("%w: write it as in localhost:8080", err)
	case host == "" || host == "localhost":
		return net.JoinHostPort("127.0.0.1", port), nil
	case !remote && !isLoopback(host):
		return "", fmt.Errorf("%s is not a loopback address: use localhost, or the option AllowRemote", host)
	}
	return address, nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.Unmap().IsLoopback()
}

// Close stops serving, ends a pause, and turns off all that a page has turned on. Any
// goroutine may call it, also more than once.
func (s *Server) Close() error {
	if h := s.handler; !h.closed.Swap(true) { // a second call must not end the pause of a later server
		h.session.dismissed.Store(true)
		h.session.wake()
	}
	return s.http.Close()
}

// Wait lends the world to the inspector until ctx is done, for a program that has no more
// steps to take, or whose step has failed. The page can still step back, and take single
// steps; if one of those fails, Wait returns its error, and otherwise nil.
//
// If ctx is done already, Wait answers the requests that are waiting, and returns. So can a
// frame in which a game takes no step.
func Wait(ctx context.Context, s *scheduler.Scheduler) error {
	return sessionOf("Wait", s).idle(ctx)
}
