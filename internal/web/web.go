// Package web makes the checkup's GETs of the project's own sites and services.
package web

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cloud-checkup/cloud-checkup/internal/need"
	"github.com/cloud-checkup/cloud-checkup/internal/safe"
	"github.com/cloud-checkup/cloud-checkup/internal/transport"
	"github.com/cloud-checkup/cloud-checkup/internal/version"
	"github.com/cloud-checkup/cloud-checkup/probes"
)

const (
	// Long enough for a cold start.
	attemptTimeout = 15 * time.Second
	retryPause     = 250 * time.Millisecond
	maxRedirects   = 8
	maxInFlight    = 48

	// Enough of an error page to tell whose it is.
	errorPageBytes = 8 << 10
	// MaxBody is how much of a page is searched for its expected content.
	MaxBody = 4 << 20
)

// Redirects says which redirects a request follows.
type Redirects int

// The choices.
const (
	NoRedirects  Redirects = iota
	SameResource           // only to its own path, with or without a last slash
	WithinSite
)

// Request is a GET.
type Request struct {
	URL      string
	Origin   string
	IDToken  safe.Secret // with one, no redirect is followed
	Follow   Redirects
	WantBody bool
}

// Response is the answer to a GET, or the reason that there was none.
type Response struct {
	// Err is the site's failure. Blind is ours: nothing can be said about the site.
	Err   error
	Blind error

	Status    int
	Header    http.Header
	Body      []byte
	Truncated bool
	FirstByte time.Duration
	TLS       []*tls.ConnectionState // of each connection on the way
	LeftFor   string                 // the other site that a redirect named
}

// Get makes one request.
func Get(ctx context.Context, env *probes.Env, request Request) Response {
	slots, _ := probes.Once(env, "web slots", func() (chan struct{}, error) { return make(chan struct{}, maxInFlight), nil })
	select {
	case slots <- struct{}{}:
	case <-ctx.Done():
		return Response{Blind: ctx.Err()}
	}
	response := follow(ctx, env.Web, request)
	<-slots
	if response.Err != nil {
		response.Blind = blindness(ctx, env, response.Err)
	}
	return response
}

// GetTwice repeats a request whose answer is not good, since one failure is not
// an outage. It returns the last answer, and the first if there were two.
func GetTwice(ctx context.Context, env *probes.Env, request Request, good func(Response) bool) (last Response, first *Response) {
	response := Get(ctx, env, request)
	if response.Blind != nil || good(response) {
		return response, nil
	}
	select {
	case <-time.After(retryPause):
	case <-ctx.Done():
	}
	return Get(ctx, env, request), &response
}

// blindness tells a failure of this machine from one of the site.
func blindness(ctx context.Context, env *probes.Env, err error) error {
	if dial, ok := errors.AsType[*net.OpError](err); ok && dial.Op == "proxyconnect" || errors.Is(err, transport.ErrProxyRefused) {
		return need.New("this machine's proxy did not let the request through", "a working HTTPS_PROXY, or the site in NO_PROXY")
	}
	online, _ := probes.Once(env, "online", func() (bool, error) { return env.Google.Online(ctx), nil })
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !online:
		return need.New("this machine is offline: neither the site nor Google can be reached", "a network connection")
	default:
		return nil
	}
}

func follow(ctx context.Context, network http.RoundTripper, request Request) Response {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	target, err := url.Parse(request.URL)
	if err != nil {
		return Response{Err: errors.New("its URL is not valid")}
	}
	var handshakes []*tls.ConnectionState
	for range maxRedirects {
		response := send(ctx, network, target, request)
		handshakes = append(handshakes, response.TLS...)
		response.TLS = handshakes
		next, err := target.Parse(response.Header.Get("Location"))
		if !response.Redirect() || err != nil || response.Header.Get("Location") == "" {
			return response
		}
		if !sameSite(target, next) {
			response.LeftFor = next.Host
		}
		if response.LeftFor != "" || !request.follows(target, next) {
			return response
		}
		target = next
	}
	return Response{Err: fmt.Errorf("it redirects more than %d times", maxRedirects), TLS: handshakes}
}

func (r Request) follows(from, to *url.URL) bool {
	samePath := strings.TrimSuffix(from.Path, "/") == strings.TrimSuffix(to.Path, "/") && from.RawQuery == to.RawQuery && from.String() != to.String()
	return r.IDToken.Empty() && (r.Follow == WithinSite || r.Follow == SameResource && samePath)
}

func sameSite(from, to *url.URL) bool {
	name := func(u *url.URL) string {
		host := strings.TrimPrefix(strings.ToLower(u.Host), "www.")
		return strings.TrimSuffix(strings.TrimSuffix(host, ":443"), ":80")
	}
	return name(from) == name(to) && (to.Scheme == from.Scheme || to.Scheme == "https")
}

func send(ctx context.Context, network http.RoundTripper, target *url.URL, request Request) Response {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), http.NoBody)
	if err != nil {
		return Response{Err: err}
	}
	req.Header.Set("User-Agent", version.UserAgent())
	req.Header.Set("Accept", "*/*")
	if request.Origin != "" {
		req.Header.Set("Origin", request.Origin)
	}
	if !request.IDToken.Empty() && transport.Confidential(target) {
		req.Header.Set("Authorization", "Bearer "+request.IDToken.Reveal())
	}
	started := time.Now()
	resp, err := network.RoundTrip(req)
	if err != nil {
		return Response{Err: plain(err)}
	}
	defer func() { _ = resp.Body.Close() }()

	response := Response{Status: resp.StatusCode, Header: resp.Header, FirstByte: time.Since(started)}
	if resp.TLS != nil {
		response.TLS = append(response.TLS, resp.TLS)
	}
	switch {
	case request.WantBody:
		response.Body, err = io.ReadAll(io.LimitReader(resp.Body, MaxBody))
		response.Truncated, response.Err = len(response.Body) == MaxBody, plain(err)
	case resp.StatusCode >= http.StatusBadRequest:
		response.Body, _ = io.ReadAll(io.LimitReader(resp.Body, errorPageBytes)) // the status stands without it
	}
	return response
}

func plain(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer within %s", attemptTimeout)
	}
	return err
}

// OK reports whether the answer is a whole 2xx.
func (r Response) OK() bool { return r.Err == nil && r.Status/100 == 2 }

// Redirect reports whether the answer is a 3xx.
func (r Response) Redirect() bool { return r.Status/100 == 3 }

// Challenged reports whether a CDN or firewall answered with a test for browsers.
func (r Response) Challenged() bool {
	return strings.EqualFold(r.Header.Get("Cf-Mitigated"), "challenge") ||
		strings.EqualFold(r.Header.Get("X-Vercel-Mitigated"), "challenge") ||
		r.Header.Get("X-Amzn-Waf-Action") != ""
}

// FromFrontEnd reports whether Google's front end wrote the error page, and so
// the request never reached the application.
func (r Response) FromFrontEnd() bool {
	if r.Header.Get("X-Goog-Iap-Generated-Response") != "" {
		return true
	}
	for _, mark := range []string{"(Not Found)!!1", "Error: Page not found", "Your client does not have permission", "Rate exceeded."} {
		if bytes.Contains(r.Body, []byte(mark)) {
			return true
		}
	}
	return false
}

// Outcome words the answer: "503", or why there was none.
func (r Response) Outcome() string {
	if r.Err != nil {
		return safe.Line(r.Err.Error(), 200)
	}
	return fmt.Sprintf("HTTP %d", r.Status)
}
