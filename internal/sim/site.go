package sim

import (
	"crypto/tls"
	"maps"
	"net/http"
	"time"
)

// Site is a project's public website.
type Site struct {
	URL      string            // set when the cloud starts
	Header   map[string]string // sent with every page
	Pages    map[string]Reply  // by path
	Fallback Reply             // for any other path

	// CertificateExpires, if set before the cloud starts, makes the site https.
	// The certificate is signed by Cloud.CAPEM.
	CertificateExpires time.Time
}

func healthySite() *Site {
	return &Site{
		Header: map[string]string{
			"Strict-Transport-Security": "max-age=31536000; includeSubDomains",
			"Content-Security-Policy":   "default-src 'self'; frame-ancestors 'none'",
			"X-Content-Type-Options":    "nosniff",
			"X-Frame-Options":           "DENY",
			"Referrer-Policy":           "strict-origin-when-cross-origin",
			"Permissions-Policy":        "camera=(), geolocation=(), microphone=()",
		},
		Pages: map[string]Reply{
			"/":       {Body: "<!DOCTYPE html><title>Home</title><h1>Welcome</h1>"},
			"/health": {Body: "ok"},
		},
		Fallback: Reply{Status: http.StatusNotFound, Body: "not found"},
	}
}

func (c *Cloud) openSite(p *Project) (err error) {
	site := p.Site
	var config *tls.Config
	if !site.CertificateExpires.IsZero() {
		if config, err = c.tlsConfig(site.CertificateExpires); err != nil {
			return err
		}
	}
	site.URL, err = c.listen(func(w http.ResponseWriter, r *http.Request) {
		x := newExchange(w, r, Website, r.URL.Path)
		x.Project = p.ID
		c.respond(x, func() Reply { return site.page(x.Path) })
	}, config)
	return err
}

func (s *Site) page(path string) Reply {
	reply, ok := s.Pages[path]
	if !ok {
		reply = s.Fallback
	}
	header := map[string]string{}
	maps.Copy(header, s.Header)
	maps.Copy(header, reply.Header)
	reply.Header = header
	return reply
}
