package sim_test

import (
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	run "cloud.google.com/go/run/apiv2"
	"cloud.google.com/go/run/apiv2/runpb"

	"github.com/cloud-checkup/cloud-checkup/internal/sim"
)

func (f fixture) runEndpoint() string { return strings.TrimSuffix(f.endpoint(sim.Run), "/") }

func TestFailedDeployLeavesTheOldRevisionServing(t *testing.T) {
	t.Parallel()
	f := start(t, "api", "web", "worker")
	api := f.Service("api")
	api.Deploy(time.Hour).Failure = "The container did not listen on its port."
	f.SetPageSize(2)

	client := connect(f, f.runEndpoint(), run.NewServicesRESTClient)
	services := all(client.ListServices(t.Context(), &runpb.ListServicesRequest{Parent: location}).All())
	equal(t, "services", len(services), 3)
	equal(t, "pages", len(f.Matching(sim.OnRoute("run.services.list"))), 2)

	got := must(client.GetService(t.Context(), &runpb.GetServiceRequest{Name: location + "/services/api"}))
	equal(t, "state", got.GetTerminalCondition().GetState(), runpb.Condition_CONDITION_FAILED)
	equal(t, "created", path.Base(got.GetLatestCreatedRevision()), api.Revisions[1].Name)
	equal(t, "template", got.GetTemplate().GetContainers()[0].GetImage(), "europe-west1-docker.pkg.dev/acme/apps/api:latest")

	revisions := connect(f, f.runEndpoint(), run.NewRevisionsRESTClient)
	serving := must(revisions.GetRevision(t.Context(), &runpb.GetRevisionRequest{Name: got.GetLatestReadyRevision()})).GetContainers()[0]
	equal(t, "image", serving.GetImage(), api.Revisions[0].Image)
	equal(t, "secret", serving.GetEnv()[0].GetValueSource().GetSecretKeyRef().GetSecret(), "database-url")
	listed := all(revisions.ListRevisions(t.Context(), &runpb.ListRevisionsRequest{Parent: got.GetName()}).All())
	equal(t, "newest first", listed[0].GetName(), got.GetLatestCreatedRevision())
}

func TestRunShapes(t *testing.T) {
	t.Parallel()
	f := start(t, "api")
	const service = "v2/" + location + "/services/api"
	f.read(200, `"CONDITION_SUCCEEDED"`, sim.Run, service)
	f.read(200, `"state":4,`, sim.Run, service+"?%24alt=json%3Benum-encoding%3Dint")
	f.read(200, `"members":["allUsers"]`, sim.Run, service+":getIamPolicy")
	f.read(404, `"NOT_FOUND"`, sim.Run, service+"-gone")
	f.read(200, `{}`, sim.Run, "v2/"+parent+"/locations/us-east1/services")
	f.Service("api").Public = false
	f.read(200, `{"etag":"ACAB"}`, sim.Run, service+":getIamPolicy")
}

func TestJobsAndExecutions(t *testing.T) {
	t.Parallel()
	f := start(t)
	job := f.Job("export")
	job.Executions = append(job.Executions, &sim.Execution{Started: f.Ago(time.Hour), Finished: now, Failure: "Task failed"}, &sim.Execution{Started: now})

	jobs := all(connect(f, f.runEndpoint(), run.NewJobsRESTClient).ListJobs(t.Context(), &runpb.ListJobsRequest{Parent: location}).All())
	equal(t, "latest", jobs[0].GetLatestCreatedExecution().GetCompletionStatus(), runpb.ExecutionReference_EXECUTION_RUNNING)

	var counts [][3]int32
	client := connect(f, f.runEndpoint(), run.NewExecutionsRESTClient)
	for _, e := range all(client.ListExecutions(t.Context(), &runpb.ListExecutionsRequest{Parent: location + "/jobs/-"}).All()) {
		counts = append(counts, [3]int32{e.GetRunningCount(), e.GetFailedCount(), e.GetSucceededCount()})
	}
	equal(t, "running, failed, succeeded", counts, [][3]int32{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}})
}

func TestFrontEnd(t *testing.T) {
	t.Parallel()
	f := start(t, "api")
	api := f.Service("api")
	get := func(status int, text, path, token string) {
		t.Helper()
		f.expect(status, text, http.MethodGet, api.URL()+path, "", "Authorization", "Bearer "+token)
	}
	api.Paths["/healthz"], api.Paths["/broken"] = 200, 500
	get(200, "OK", "/health", "")
	get(500, "", "/broken", "")
	get(404, "<title>Error 404", "/healthz", "")

	api.Public = false
	get(403, "<title>Error 403", "/health", "")
	get(403, "", "/health", f.IDToken("stranger@example.com"))
	get(401, "", "/health", f.Token(sim.Account))
	get(200, "OK", "/health", f.IDToken(sim.Account))
	f.Withheld = []string{sim.Invoke}
	get(403, "", "/health", f.IDToken(sim.Account))

	api.Public, api.Ingress = true, runpb.IngressTraffic_INGRESS_TRAFFIC_INTERNAL_LOAD_BALANCER
	get(404, "<title>Error 404", "/health", "")
	equal(t, "route", f.Requests()[0].Route+f.Requests()[0].Path, "frontend:api/health")
}
