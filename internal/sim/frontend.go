package sim

import (
	"cmp"
	"net/http"
	"strings"

	"cloud.google.com/go/run/apiv2/runpb"
)

// serveFrontEnd answers at /PROJECT/REGION/SERVICE for every service. The
// request's Route is "frontend:SERVICE", and its Path what follows that prefix.
func (c *Cloud) serveFrontEnd(w http.ResponseWriter, r *http.Request) {
	var parts [5]string
	copy(parts[:], strings.SplitN(r.URL.Path, "/", len(parts)))
	project, region, name, path := parts[1], parts[2], parts[3], "/"+parts[4]
	x := newExchange(w, r, FrontEnd, path)
	x.Route, x.Project = FrontEnd+":"+name, project
	p := c.projects[project]
	if p == nil {
		c.respondUnknown(x)
		return
	}
	if region == AppEngine {
		c.respond(x, func() Reply { return p.invokeApp(name, path) })
		return
	}
	c.respond(x, func() Reply { return c.invoke(p.serviceIn(region, name), x.Request) })
}

func (c *Cloud) invoke(s *Service, r Request) Reply {
	if s == nil || s.NoDefaultURL || s.Ingress != runpb.IngressTraffic_INGRESS_TRAFFIC_ALL || r.Path == "/healthz" || s.newestReady() == nil {
		return frontEndError(http.StatusNotFound)
	}
	if !s.Public && !s.InvokerIAMDisabled {
		token, _ := strings.CutPrefix(cmp.Or(r.Header.Get("X-Serverless-Authorization"), r.Header.Get("Authorization")), "Bearer ")
		if strings.HasPrefix(token, accessToken.prefix) {
			return frontEndError(http.StatusUnauthorized)
		}
		if holder, _ := c.logins.holder(token, idToken); !s.project.allows(holder.account, Invoke) {
			return frontEndError(http.StatusForbidden)
		}
	}
	status := cmp.Or(s.Paths[r.Path], http.StatusNotFound)
	reply := Reply{Status: status, Body: http.StatusText(status), Header: map[string]string{
		"Server": "Google Frontend", "X-Cloud-Trace-Context": "5e1f0000000000000000000000000001",
	}}
	if status/100 == 3 {
		reply.Location = s.URL() + "/login"
	}
	return reply
}
