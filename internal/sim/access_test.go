package sim_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cloud-checkup/cloud-checkup/internal/sim"
)

const secrets = "v1/" + parent + "/secrets"

func TestRefusals(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		change func(*sim.Project)
		quota  string
		status int
		text   string
	}{
		{func(*sim.Project) {}, "acme", 200, "database-url"},
		{func(p *sim.Project) { p.Accounts = nil }, "", 403, "IAM_PERMISSION_DENIED"},
		{func(p *sim.Project) { p.Withheld = []string{"secretmanager.secrets.list"} }, "", 403, `"permission":"secretmanager.secrets.list"`},
		{func(p *sim.Project) { p.DisabledAPIs = []string{sim.SecretManager} }, "", 403, "SERVICE_DISABLED"},
		{func(p *sim.Project) { p.BillingOff = true }, "", 403, "BILLING_DISABLED"},
		{func(p *sim.Project) { p.Withheld = []string{sim.UseQuota} }, "acme", 403, "USER_PROJECT_DENIED"},
		{func(p *sim.Project) { p.Withheld = []string{sim.UseQuota} }, "", 200, "database-url"},
		{func(p *sim.Project) { p.NeedQuotaProject = []string{sim.SecretManager} }, "", 403, `"consumer":"projects/32555940559"`},
	} {
		f := start(t)
		f.Change(func() { test.change(f.Project) })
		f.read(test.status, test.text, sim.SecretManager, secrets, "X-Goog-User-Project", test.quota)
	}
	f := start(t)
	f.read(403, "PERMISSION_DENIED", sim.ResourceManager, "v3/projects/absent")
	f.expect(401, "CREDENTIALS_MISSING", http.MethodGet, f.endpoint(sim.SecretManager)+secrets, "")
	f.read(401, "ACCESS_TOKEN_TYPE_UNSUPPORTED", sim.SecretManager, secrets, "Authorization", "Bearer "+f.IDToken(sim.Account))
}

func TestUnknownRequestsAreRefusedAndRecorded(t *testing.T) {
	t.Parallel()
	f := start(t, "api")
	f.read(404, "<html", sim.SecretManager, secrets+"/database-url/versions/1:access")
	f.expect(404, "<html", http.MethodDelete, f.endpoint(sim.Run)+"v2/"+location+"/services/api", "")
	f.read(200, "", sim.SecretManager, secrets)
	var seen []string
	for _, r := range f.Matching(func(r sim.Request) bool { return r.Unknown }) {
		seen = append(seen, r.API+" "+r.Method)
	}
	equal(t, "unknown", seen, []string{"secretmanager GET", "run DELETE"})

	f.SetRecording(false)
	f.read(200, "", sim.SecretManager, secrets)
	equal(t, "recorded", len(f.Requests()), 0)
}

func TestTokenInfo(t *testing.T) {
	t.Parallel()
	f := start(t)
	ask := func(status int, text, token string) {
		t.Helper()
		f.expect(status, text, http.MethodPost, f.Vars()["CC_TOKENINFO_URL"], "access_token="+token)
	}
	first := f.Token(sim.Account)
	ask(200, `"email":"ops@example.com","email_verified":"true"`, first)
	ask(400, "invalid_token", "")
	f.ExpireTokens(sim.Account)
	ask(400, "invalid_token", first)
	f.read(401, "ACCESS_TOKEN_EXPIRED", sim.SecretManager, secrets, "Authorization", "Bearer "+first)
	f.SetTokenEmail(sim.Account, "other@example.com")
	ask(200, "other@example.com", f.Token(sim.Account))
	f.Revoke(sim.Account)
	ask(400, "invalid_token", f.Token(sim.Account))
}

func TestGcloudStandIn(t *testing.T) {
	t.Parallel()
	f, dir := start(t), filepath.Join(t.TempDir(), "it's here")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := f.WriteGcloud(dir); err != nil {
		t.Fatal(err)
	}
	gcloud := func(args string) string {
		command := exec.CommandContext(t.Context(), filepath.Join(dir, "gcloud"), strings.Fields(args)...)
		command.Env = []string{"PATH=/absent"}
		output, err := command.CombinedOutput()
		if err != nil {
			return "failed: " + string(output)
		}
		return strings.TrimSpace(string(output))
	}
	fails := func(args, text string) {
		t.Helper()
		if got := gcloud(args); !strings.HasPrefix(got, "failed") || !strings.Contains(got, text) {
			t.Errorf("gcloud %s gave %q, want a failure with %q", args, got, text)
		}
	}
	const mint = "auth print-access-token --account " + sim.Account
	equal(t, "access token", gcloud(mint), f.Token(sim.Account))
	equal(t, "log", string(must(os.ReadFile(filepath.Join(dir, sim.GcloudLog)))), mint+"\n")
	equal(t, "ID token", gcloud("auth print-identity-token --audiences https://a.example --quiet --account="+sim.Account), f.IDToken(sim.Account))
	f.ExpireTokens(sim.Account)
	equal(t, "new token", gcloud(mint), f.Token(sim.Account))
	fails("auth print-access-token --account=stranger@example.com", "does not have any valid credentials")
	fails("config set account x", "does not know this command")
	f.Revoke(sim.Account)
	fails(mint, "cannot prompt")
}
