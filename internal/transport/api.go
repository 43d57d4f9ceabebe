package transport

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/cloud-checkup/cloud-checkup/internal/host"
)

// API is a service that the checkup reads.
type API struct {
	Service  string // the name that `gcloud services enable` takes
	Variable string // overrides the endpoint
	endpoint string
	base     string // the path in endpoint, which a bare override lacks
	// Some APIs charge quota to the resource's project, and gcloud sends them no quota header.
	noQuotaHeader bool
}

const gcloudOverride = "CLOUDSDK_API_ENDPOINT_OVERRIDES_"

func google(name, override string) API {
	service := name + ".googleapis.com"
	return API{Service: service, Variable: gcloudOverride + override, endpoint: "https://" + service + "/"}
}

func (a API) withoutQuotaHeader() API {
	a.noQuotaHeader = true
	return a
}

// The APIs.
var (
	Artifacts       = google("artifactregistry", "ARTIFACTREGISTRY")
	Billing         = google("cloudbilling", "CLOUDBILLING").withoutQuotaHeader()
	Logging         = google("logging", "LOGGING")
	Monitoring      = google("monitoring", "MONITORING")
	ResourceManager = google("cloudresourcemanager", "CLOUDRESOURCEMANAGER").withoutQuotaHeader()
	Run             = google("run", "RUN")
	Scheduler       = google("cloudscheduler", "CLOUDSCHEDULER")
	Secrets         = google("secretmanager", "SECRETMANAGER")

	// TokenInfo says whose a token is. It takes the token as a form value, so
	// it has no place in the allowlist.
	TokenInfo = API{Service: "oauth2.googleapis.com", Variable: "CC_TOKENINFO_URL", endpoint: "https://oauth2.googleapis.com/tokeninfo"}
)

// Endpoint returns where the API is reached: its override, if one is set.
func (a API) Endpoint(vars host.Vars) (*url.URL, error) {
	override := strings.TrimSpace(vars[a.Variable])
	if override == "" {
		return url.Parse(a.endpoint)
	}
	endpoint, err := url.Parse(override)
	if err != nil || endpoint.Host == "" || endpoint.User != nil || endpoint.RawQuery != "" {
		return nil, fmt.Errorf("%s must be an absolute URL with no user or query, such as %s", a.Variable, a.endpoint)
	}
	if !Confidential(endpoint) {
		return nil, fmt.Errorf("%s must use https; plain http is only for loopback", a.Variable)
	}
	if strings.HasSuffix(a.endpoint, "/") && !strings.HasSuffix(endpoint.Path, "/") {
		endpoint.Path += "/"
	}
	if endpoint.Path == "/" {
		endpoint.Path += a.base
	}
	return endpoint, nil
}

// Overrides names the endpoint overrides in force, and refuses unsafe ones.
func Overrides(vars host.Vars) ([]string, error) {
	var inForce []string
	var mistakes []error
	for _, api := range append(apis(), TokenInfo) {
		if strings.TrimSpace(vars[api.Variable]) == "" {
			continue
		}
		if endpoint, err := api.Endpoint(vars); err != nil {
			mistakes = append(mistakes, err)
		} else {
			inForce = append(inForce, api.Variable+"="+endpoint.String())
		}
	}
	return inForce, errors.Join(mistakes...)
}

// RemoteOverride names an endpoint override that points off this machine, or returns "".
func RemoteOverride(vars host.Vars) string {
	for _, api := range append(apis(), TokenInfo) {
		if endpoint, err := api.Endpoint(vars); err == nil && endpoint.String() != api.endpoint && !onLoopback(endpoint) {
			return api.Variable
		}
	}
	return ""
}

// Confidential reports whether a credential may be sent to u.
func Confidential(u *url.URL) bool {
	return u.Scheme == "https" || u.Scheme == "http" && onLoopback(u)
}

func onLoopback(u *url.URL) bool {
	return u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
}
