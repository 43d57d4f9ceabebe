package sim_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/oauth2"
	"google.golang.org/api/option"

	"github.com/cloud-checkup/cloud-checkup/internal/sim"
)

const (
	day      = 24 * time.Hour
	parent   = "projects/acme"
	location = parent + "/locations/" + sim.Region
)

var now = time.Date(2026, 12, 25, 7, 0, 0, 0, time.UTC)

type fixture struct {
	*sim.Cloud
	*sim.Project
	tb testing.TB
}

func start(tb testing.TB, services ...string) fixture {
	tb.Helper()
	project := sim.Healthy("acme", now, services...)
	cloud := sim.Start(project)
	tb.Cleanup(cloud.Close)
	return fixture{cloud, project, tb}
}

func (f fixture) endpoint(api string) string {
	return f.Vars()["CLOUDSDK_API_ENDPOINT_OVERRIDES_"+strings.ToUpper(api)]
}

// connect makes one of Google's clients. The proto ones take no trailing slash.
func connect[C any](f fixture, endpoint string, open func(context.Context, ...option.ClientOption) (C, error)) C {
	token := oauth2.StaticTokenSource(&oauth2.Token{AccessToken: f.Token(sim.Account)})
	client := &http.Client{Transport: &oauth2.Transport{Source: token, Base: &http.Transport{}}}
	return must(open(f.tb.Context(), option.WithHTTPClient(client), option.WithEndpoint(endpoint)))
}

// send makes a bare request, and follows no redirect. Headers come in pairs.
func (f fixture) send(method, url, body string, header ...string) (*http.Response, error) {
	request := must(http.NewRequestWithContext(f.tb.Context(), method, url, strings.NewReader(body)))
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	return (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
}

func (f fixture) expect(status int, text, method, url, body string, header ...string) {
	f.tb.Helper()
	response, err := f.send(method, url, body, header...)
	if err != nil {
		f.tb.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	if got := string(must(io.ReadAll(response.Body))); response.StatusCode != status || !strings.Contains(got, text) {
		f.tb.Errorf("%s %s gave %d %.300s, want %d with %s", method, url, response.StatusCode, got, status, text)
	}
}

// read expects a reply to a GET by the project's account.
func (f fixture) read(status int, text, api, path string, header ...string) {
	f.tb.Helper()
	f.expect(status, text, http.MethodGet, f.endpoint(api)+path, "", append([]string{"Authorization", "Bearer " + f.Token(sim.Account)}, header...)...)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func all[T any](items func(yield func(T, error) bool)) []T {
	var collected []T
	for item, err := range items {
		collected = append(collected, must(item, err))
	}
	return collected
}

func equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
