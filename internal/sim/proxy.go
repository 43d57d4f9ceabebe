package sim

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/cloud-checkup/cloud-checkup/internal/host"
)

// The real gcloud puts a Cloud Run region before the host of its endpoint, which
// no loopback address survives. As its proxy, the simulator takes the region off
// again and passes it on in this header.
const regionHeader = "X-Simulated-Region"

// GcloudVars returns Vars, and what else the real gcloud needs to talk to this
// cloud and nothing else: the simulator is its proxy, and forwards nothing elsewhere.
// An account signs in with: gcloud auth activate-refresh-token ACCOUNT ACCOUNT.
func (c *Cloud) GcloudVars() (host.Vars, error) {
	proxyURL, err := c.listen(c.serveProxy, nil)
	if err != nil {
		return nil, err
	}
	address, port, err := net.SplitHostPort(strings.TrimPrefix(proxyURL, "http://"))
	return c.Vars().With(host.Vars{
		"CLOUDSDK_PROXY_TYPE":                             "http",
		"CLOUDSDK_PROXY_ADDRESS":                          address,
		"CLOUDSDK_PROXY_PORT":                             port,
		"http_proxy":                                      proxyURL,
		"https_proxy":                                     proxyURL,
		"CLOUDSDK_AUTH_TOKEN_HOST":                        c.apiURL + "/token",
		"CLOUDSDK_CORE_CHECK_GCE_METADATA":                "false",
		"CLOUDSDK_CORE_DISABLE_PROMPTS":                   "true",
		"CLOUDSDK_CORE_DISABLE_USAGE_REPORTING":           "true",
		"CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK": "true",
	}), err
}

func (c *Cloud) serveProxy(w http.ResponseWriter, r *http.Request) {
	region, ours := strings.CutSuffix(r.Host, c.apiHost())
	switch {
	case !ours:
		c.respondUnknown(newExchange(w, r, r.Host, r.URL.Path))
	case r.Method == http.MethodConnect:
		c.tunnelToAPI(w, r)
	case r.URL.Path == "/token":
		c.refreshToken(w, r)
	default:
		r.Header.Set(regionHeader, strings.TrimSuffix(region, "-"))
		c.serveAPI(w, r)
	}
}

// tunnelToAPI serves gcloud's App Engine commands, which tunnel even plain HTTP.
func (c *Cloud) tunnelToAPI(w http.ResponseWriter, r *http.Request) {
	api, err := new(net.Dialer).DialContext(r.Context(), "tcp", c.apiHost())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer func() { _ = api.Close() }()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer func() { _ = client.Close() }()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(client, api) }()
	_, _ = io.Copy(api, client)
}

func (c *Cloud) apiHost() string { return strings.TrimPrefix(c.apiURL, "http://") }

// refreshToken takes an account's name as its refresh token.
func (c *Cloud) refreshToken(w http.ResponseWriter, r *http.Request) {
	time.Sleep(time.Duration(c.latency.Load()))
	r.Body = http.MaxBytesReader(w, r.Body, maxRequestBody)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{"access_token": c.Token(r.PostFormValue("refresh_token")), "expires_in": time.Hour.Seconds()})
}
