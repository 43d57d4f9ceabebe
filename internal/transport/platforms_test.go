package transport

import (
	"crypto/x509"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

func TestOnlyGetsAndListsReachACluster(t *testing.T) {
	var served atomic.Int32
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		served.Add(1)
		answering(200, `{"items":[]}`)(w, req)
	}))
	defer server.Close()
	authority := x509.NewCertPool()
	authority.AddCert(server.Certificate())
	r := newRig(t, answering(200, "{}"))
	client, endpoint, err := r.client.Cluster(server.Listener.Addr().String(), authority)
	if err != nil {
		t.Fatal(err)
	}
	send := func(method, url string) error {
		req, _ := http.NewRequestWithContext(t.Context(), method, url, http.NoBody)
		resp, err := client.Do(req)
		if err != nil {
			return err
		}
		return resp.Body.Close()
	}

	namespace := endpoint + "api/v1/namespaces/default/"
	for _, refused := range [][2]string{
		{"GET", namespace + "secrets"},
		{"GET", namespace + "secrets/key"},
		{"GET", namespace + "configmaps"},
		{"GET", namespace + "pods?watch=true"},
		{"GET", namespace + "pods?limit=1;watch=true"},
		{"GET", endpoint + "api/v1/watch/namespaces/default/pods"},
		{"GET", namespace + "pods/api-0/log"},
		{"GET", namespace + "pods/api-0/exec"},
		{"GET", namespace + "serviceaccounts/api/token"},
		{"GET", namespace + "serviceaccounts/..%2Fsecrets"},
		{"GET", endpoint + "api/v1/nodes/a/proxy"},
		{"POST", namespace + "pods"},
		{"DELETE", namespace + "pods"},
		{"GET", r.url + "api/v1/nodes"},
	} {
		if err := send(refused[0], refused[1]); !Is(err, Refused) {
			t.Errorf("%s: got %v, want a refusal", refused, err)
		}
	}
	if served.Load()+r.served.Load() != 0 {
		t.Error("a refused request reached a server")
	}
	if err := send("GET", namespace+"pods?limit=1&continue=x&labelSelector=app"); err != nil || served.Load() != 1 {
		t.Errorf("an allowed read failed: %v", err)
	}
}

func TestAClustersAddressIsABareHost(t *testing.T) {
	r := newRig(t, answering(200, "{}"))
	for _, host := range []string{"", "127.0.0.1/path", "user@127.0.0.1", "http://127.0.0.1", "127.0.0.1?watch"} {
		if _, _, err := r.client.Cluster(host, nil); err == nil {
			t.Errorf("%q was taken", host)
		}
	}
}
