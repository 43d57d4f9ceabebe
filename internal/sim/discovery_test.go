package sim_test

import (
	"testing"
	"time"

	"google.golang.org/api/artifactregistry/v1"
	"google.golang.org/api/cloudbilling/v1"
	"google.golang.org/api/cloudresourcemanager/v3"
	"google.golang.org/api/cloudscheduler/v1"
	"google.golang.org/api/monitoring/v3"
	"google.golang.org/api/secretmanager/v1"

	"github.com/cloud-checkup/cloud-checkup/internal/sim"
)

func TestAlerting(t *testing.T) {
	t.Parallel()
	f := start(t)
	policy := f.AlertPolicies[0]
	policy.Disabled, policy.SnoozedTill = true, now.Add(day)
	policy.Incidents = []sim.Incident{{Opened: f.Ago(2 * day), Closed: f.Ago(day)}, {Opened: now}}
	client := connect(f, f.endpoint(sim.Monitoring), monitoring.NewService).Projects

	name := must(client.AlertPolicies.List(parent).Do()).AlertPolicies[0].Name
	f.read(200, `"enabled":false`, sim.Monitoring, "v3/"+parent+"/alertPolicies")
	equal(t, "snoozed", must(client.Snoozes.List(parent).Do()).Snoozes[0].Criteria.Policies, []string{name})
	equal(t, "incidents", len(must(client.Alerts.List(parent).Do()).Alerts), 2)
	equal(t, "open incidents", len(must(client.Alerts.List(parent).Filter(`state="OPEN"`).Do()).Alerts), 1)
	equal(t, "channel", must(client.NotificationChannels.List(parent).Do()).NotificationChannels[0].Enabled, true)
	equal(t, "uptime", must(client.UptimeCheckConfigs.List(parent).Do()).UptimeCheckConfigs[0].DisplayName, "home")
}

func TestScheduler(t *testing.T) {
	t.Parallel()
	f := start(t, "api")
	f.SchedulerJobs = append(f.SchedulerJobs, &sim.SchedulerJob{Name: "new", Region: sim.Region, Service: "api", Path: "/task"})
	client := connect(f, f.endpoint(sim.Scheduler), cloudscheduler.NewService).Projects.Locations

	jobs := must(client.Jobs.List(location).Do()).Jobs
	equal(t, "times", []string{jobs[0].Schedule, jobs[0].LastAttemptTime}, []string{"0 5 * * *", "2026-12-25T05:00:00Z"})
	equal(t, "codes", []int64{jobs[0].Status.Code, jobs[1].Status.Code}, []int64{0, -1})
	equal(t, "target", must(client.Jobs.Get(jobs[1].Name).Do()).HttpTarget.Uri, f.Service("api").URL()+"/task")
	equal(t, "location", must(client.List(parent).Do()).Locations[0].Name, location)
}

func TestSecrets(t *testing.T) {
	t.Parallel()
	f := start(t)
	secret := f.Secret("database-url")
	secret.Versions, secret.Aliases = append(secret.Versions, &sim.SecretVersion{State: "DESTROYED", Created: now}), map[string]int{"live": 1}
	f.Secrets = append(f.Secrets, &sim.Secret{Name: "local", Region: sim.Region, Expires: now.Add(time.Hour)})
	client := connect(f, f.endpoint(sim.SecretManager), secretmanager.NewService).Projects

	global := must(client.Secrets.List(parent).Do()).Secrets
	name := "projects/" + f.Number + "/secrets/database-url"
	equal(t, "global secrets", []any{len(global), global[0].Name}, []any{1, name})
	for version, want := range map[string]string{"latest": "DESTROYED", "live": "ENABLED", "1": "ENABLED"} {
		equal(t, version, must(client.Secrets.Versions.Get(name+"/versions/"+version).Do()).State, want)
	}
	equal(t, "newest first", must(client.Secrets.Versions.List(name).Do()).Versions[0].Name, name+"/versions/2")
	equal(t, "expiry", must(client.Locations.Secrets.Get(location+"/secrets/local").Do()).ExpireTime, "2026-12-25T08:00:00Z")
	f.read(404, "NOT_FOUND", sim.SecretManager, "v1/"+location+"/secrets/local/versions/latest")
}

func TestProjectAndBilling(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.Bindings = []sim.Binding{{Role: "roles/editor", Member: "user:a@example.com", Condition: "true"}}
	f.Withheld = []string{"run.jobs.list"}
	client := connect(f, f.endpoint(sim.ResourceManager), cloudresourcemanager.NewService).Projects

	equal(t, "state", must(client.Get(parent).Do()).State, "ACTIVE")
	request := &cloudresourcemanager.GetIamPolicyRequest{}
	equal(t, "renamed role", must(client.GetIamPolicy(parent, request).Do()).Bindings[0].Role[:22], "roles/editor_withcond_")
	request.Options = &cloudresourcemanager.GetPolicyOptions{RequestedPolicyVersion: 3}
	equal(t, "condition", must(client.GetIamPolicy(parent, request).Do()).Bindings[0].Condition.Expression, "true")
	asked := &cloudresourcemanager.TestIamPermissionsRequest{Permissions: []string{"run.jobs.list", "run.services.list"}}
	equal(t, "held", must(client.TestIamPermissions(parent, asked).Do()).Permissions, []string{"run.services.list"})

	billing := connect(f, f.endpoint(sim.Billing), cloudbilling.NewService).Projects
	equal(t, "billing on", must(billing.GetBillingInfo(parent).Do()).BillingEnabled, true)
	f.BillingOff = true
	equal(t, "billing off", must(billing.GetBillingInfo(parent).Do()).BillingEnabled, false)
}

func TestImages(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.Images["europe-west1-docker.pkg.dev/acme/apps/shop/api@sha256:ab"] = []string{"v1"}
	f.Images["eu.gcr.io/acme/web@sha256:cd"] = []string{"v2"}
	client := connect(f, f.endpoint(sim.ArtifactRegistry), artifactregistry.NewService).Projects.Locations.Repositories.DockerImages
	equal(t, "nested", must(client.Get(location+"/repositories/apps/dockerImages/shop%2Fapi@sha256:ab").Do()).Tags, []string{"v1"})
	equal(t, "legacy", must(client.Get(parent+"/locations/europe/repositories/eu.gcr.io/dockerImages/web@sha256:cd").Do()).Tags, []string{"v2"})
	f.read(404, "NOT_FOUND", sim.ArtifactRegistry, "v1/"+location+"/repositories/apps/dockerImages/api@sha256:00")
}
