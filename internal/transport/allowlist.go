package transport

import (
	"net/http"
	"slices"
	"time"
)

// Read is one request that may leave the process.
type Read struct {
	API    API
	Method string
	// Path is matched segment by segment: {project} is the manifest's project,
	// {image} an image with its digest, and * any one name without a verb.
	Path       string
	Permission string
	Role       string // the smallest that grants Permission

	// A reply must have one of these fields. Without this, any JSON object
	// would pass for an empty list.
	fields     []string
	mayBeEmpty bool
	stream     bool                   // the reply is an array of such objects
	accepts    func(body []byte) bool // nil takes any request body
	parameters []string               // all that the query may hold; nil is any
	timeout    time.Duration
	budget     int // requests for each client, retries included; 0 is no limit
}

func get(api API, path, permission, role string, fields ...string) Read {
	return Read{API: api, Method: http.MethodGet, Path: path, Permission: permission, Role: "roles/" + role, fields: fields}
}

var listFields = []string{"nextPageToken", "unreachable"}

func list(api API, path, permission, role string, fields ...string) Read {
	read := get(api, path, permission, role, append(fields, listFields...)...)
	read.mayBeEmpty = true
	return read
}

func (r Read) post() Read {
	r.Method = http.MethodPost
	return r
}

// A project allows 60 log reads a minute, shared by everyone who reads it.
func (r Read) logSearch() Read {
	r.timeout, r.budget = time.Minute, 50
	return r
}

const (
	inProject  = "projects/{project}/"
	inLocation = inProject + "locations/*/"
)

// allowlist is every request that the checkup can make with a token. The method
// alone would not do: some reads are POSTs, and a secret's value is a GET.
var allowlist = slices.Concat(coreReads, platformReads, storeReads, setupReads)

var coreReads = []Read{
	get(ResourceManager, "v3/projects/{project}", "resourcemanager.projects.get", "browser", "name", "state"),
	get(ResourceManager, "v3/projects/{project}:getIamPolicy", "resourcemanager.projects.getIamPolicy", "browser", "bindings", "etag").post(),
	get(Billing, "v1/"+inProject+"billingInfo", "resourcemanager.projects.get", "browser", "name", "projectId", "billingEnabled"),

	list(Run, "v2/"+inLocation+"services", "run.services.list", "run.viewer", "services"),
	list(Run, "v2/"+inLocation+"services/*:getIamPolicy", "run.services.getIamPolicy", "run.viewer", "bindings", "auditConfigs", "etag", "version"),
	get(Run, "v2/"+inLocation+"services/*/revisions/*", "run.revisions.get", "run.viewer", "name"),
	list(Run, "v2/"+inLocation+"jobs", "run.jobs.list", "run.viewer", "jobs"),
	list(Run, "v2/"+inLocation+"jobs/*/executions", "run.executions.list", "run.viewer", "executions"),

	list(Logging, "v2/entries:list", "logging.logEntries.list", "logging.viewer", "entries").post().logSearch(),
	list(Logging, "v2/"+inProject+"sinks", "logging.sinks.list", "logging.viewer", "sinks"),
	list(Logging, "v2/"+inProject+"exclusions", "logging.exclusions.list", "logging.viewer", "exclusions"),
	get(Logging, "v2/"+inLocation+"buckets/*", "logging.buckets.get", "logging.viewer", "name", "retentionDays"),

	list(Monitoring, "v3/"+inProject+"timeSeries", "monitoring.timeSeries.list", "monitoring.viewer", "timeSeries", "executionErrors", "unit"),
	list(Monitoring, "v3/"+inProject+"alertPolicies", "monitoring.alertPolicies.list", "monitoring.viewer", "alertPolicies", "totalSize"),
	list(Monitoring, "v3/"+inProject+"notificationChannels", "monitoring.notificationChannels.list", "monitoring.viewer", "notificationChannels", "totalSize"),
	list(Monitoring, "v3/"+inProject+"snoozes", "monitoring.snoozes.list", "monitoring.viewer", "snoozes"),
	list(Monitoring, "v3/"+inProject+"alerts", "monitoring.alerts.list", "monitoring.viewer", "alerts", "totalSize"),
	list(Monitoring, "v3/"+inProject+"uptimeCheckConfigs", "monitoring.uptimeCheckConfigs.list", "monitoring.viewer", "uptimeCheckConfigs", "totalSize"),

	list(Scheduler, "v1/"+inLocation+"jobs", "cloudscheduler.jobs.list", "cloudscheduler.viewer", "jobs"),
	list(Scheduler, "v1/"+inProject+"locations", "cloudscheduler.locations.list", "cloudscheduler.viewer", "locations"),

	// A revision may name a secret or an image of another project.
	list(Secrets, "v1/"+inProject+"secrets", "secretmanager.secrets.list", "secretmanager.viewer", "secrets", "totalSize"),
	get(Secrets, "v1/projects/*/secrets/*", "secretmanager.secrets.get", "secretmanager.viewer", "name"),
	get(Secrets, "v1/projects/*/secrets/*/versions/*", "secretmanager.versions.get", "secretmanager.viewer", "name"),
	get(Artifacts, "v1/projects/*/locations/*/repositories/*/dockerImages/{image}", "artifactregistry.dockerimages.get", "artifactregistry.reader", "name", "uri", "tags"),
}

// Allowlist returns every request that may be made.
func Allowlist() []Read { return slices.Clone(allowlist) }

// apis returns the APIs of the allowlist, each once.
func apis() []API {
	var all []API
	for _, read := range allowlist {
		if !slices.Contains(all, read.API) {
			all = append(all, read.API)
		}
	}
	return all
}
