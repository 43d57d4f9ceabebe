package sim_test

import (
	"crypto/tls"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/api/secretmanager/v1"

	"github.com/cloud-checkup/cloud-checkup/internal/sim"
)

func TestFaultsStrikeAsOftenAsAsked(t *testing.T) {
	t.Parallel()
	f := start(t)
	for _, test := range []struct {
		fault  sim.Fault
		status int
		text   string
	}{
		{sim.Unauthenticated(), 401, "UNAUTHENTICATED"},
		{sim.Denied(), 403, "PERMISSION_DENIED"},
		{sim.APIDisabled(), 403, `"consumer":"projects/acme"`},
		{sim.RateLimited(), 429, "RATE_LIMIT_EXCEEDED"},
		{sim.Unavailable(), 503, "UNAVAILABLE"},
		{sim.HTML(), 200, "<title>"},
		{sim.UnrelatedJSON(), 200, "proxy"},
		{sim.Redirect("/elsewhere"), 302, ""},
		{sim.Canned(sim.JSON(200, `{"totalSize":9}`)), 200, "9"},
	} {
		f.Inject(sim.OnAPI(sim.SecretManager), test.fault.Times(1))
		f.read(200, "ACTIVE", sim.ResourceManager, "v3/"+parent)
		f.read(test.status, test.text, sim.SecretManager, secrets)
		f.read(200, "database-url", sim.SecretManager, secrets)
	}
}

func TestFaultsThatBreakAList(t *testing.T) {
	t.Parallel()
	f := start(t)
	client := connect(f, f.endpoint(sim.SecretManager), secretmanager.NewService).Projects.Secrets
	for _, test := range []struct {
		fault sim.Fault
		items int
		text  string
	}{
		{sim.PageTwo(sim.Unavailable()), 1, "503"},
		{sim.CutOff(), 0, "unexpected end"},
		{sim.Disconnect(), 0, "EOF"},
	} {
		remove := f.Inject(sim.OnRoute("secretmanager.secrets.list"), test.fault)
		items := 0
		err := client.List(parent).Pages(t.Context(), func(page *secretmanager.ListSecretsResponse) error {
			items += len(page.Secrets)
			return nil
		})
		if items != test.items || err == nil || !strings.Contains(err.Error(), test.text) {
			t.Errorf("%s gave %d items and %v", test.fault.Name, items, err)
		}
		remove()
	}
}

func TestEndlessBody(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.Inject(sim.OnAPI(sim.Website), sim.Endless())
	response, err := f.send(http.MethodGet, f.Site.URL, "")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	equal(t, "bytes", must(io.CopyN(io.Discard, response.Body, 8<<20)), 8<<20)
}

func TestCloseEndsAHang(t *testing.T) {
	t.Parallel()
	f := start(t)
	var closing sync.WaitGroup
	f.Inject(func(sim.Request) bool { closing.Go(f.Close); return true }, sim.Hang())
	if response, err := f.send(http.MethodGet, f.Site.URL, ""); err == nil {
		_ = response.Body.Close()
		t.Errorf("got %s, want no reply", response.Status)
	}
	closing.Wait()
}

func TestLatency(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.SetLatency(50 * time.Millisecond)
	began := time.Now()
	f.expect(200, "Welcome", http.MethodGet, f.Site.URL, "")
	equal(t, "waited", time.Since(began) >= 50*time.Millisecond, true)
}

func TestSecureSite(t *testing.T) {
	t.Parallel()
	project := sim.Healthy("acme", now)
	project.Site.CertificateExpires = time.Now().Add(10 * day).Truncate(time.Second)
	project.Site.Pages["/old"] = sim.Reply{Location: "/"}
	cloud := sim.Start(project)
	defer cloud.Close()

	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: cloud.CAPool()}}}
	response, err := client.Do(must(http.NewRequestWithContext(t.Context(), http.MethodGet, project.Site.URL+"/old", http.NoBody)))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	equal(t, "page", response.Status+response.Request.URL.Path, "200 OK/")
	equal(t, "header", response.Header.Get("X-Frame-Options"), "DENY")
	equal(t, "expiry", response.TLS.PeerCertificates[0].NotAfter, project.Site.CertificateExpires)
}

func TestHooks(t *testing.T) {
	t.Parallel()
	f := start(t)
	const message = `{"text":"hello"}`
	f.Script(sim.Slack, sim.Reply{Status: 429}, sim.Reply{Status: 404, Body: "no_service"})
	f.expect(429, "", http.MethodPost, f.SlackURL(), message)
	f.expect(404, "no_service", http.MethodPost, f.SlackURL(), message)
	f.expect(200, "ok", http.MethodPost, f.SlackURL(), message)
	f.expect(400, "no_text", http.MethodPost, f.SlackURL(), "{}")
	f.expect(200, "OK", http.MethodGet, f.HeartbeatURL()+"/fail", "")
	equal(t, "message", f.Matching(sim.OnAPI(sim.Slack))[2].Body, message)
	equal(t, "heartbeats", len(f.Matching(sim.OnAPI(sim.Heartbeat))), 1)
}
