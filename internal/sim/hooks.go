package sim

import (
	"encoding/json"
	"net/http"
	"strings"
)

const (
	slackPath     = "/services/T0SIMULATED/B0SIMULATED/simulatedWebhookSecret00"
	heartbeatPath = "/ping/5e1f0000-0000-4000-8000-00000000beef"
)

// SlackURL returns an incoming webhook. See Matching for what it was sent, and
// Script for other replies than "ok".
func (c *Cloud) SlackURL() string { return c.hooksURL + slackPath }

// HeartbeatURL returns a dead man's switch, which also answers below its path.
func (c *Cloud) HeartbeatURL() string { return c.hooksURL + heartbeatPath }

func (c *Cloud) serveHook(w http.ResponseWriter, r *http.Request) {
	x := newExchange(w, r, Slack, r.URL.Path)
	switch {
	case strings.HasPrefix(x.Path, heartbeatPath):
		x.API, x.Route = Heartbeat, Heartbeat
		c.respond(x, func() Reply { return Reply{Body: "OK"} })
	case x.Path == slackPath && x.Method == http.MethodPost:
		c.respond(x, func() Reply { return slackReply(x.Body) })
	default:
		c.respondUnknown(x)
	}
}

func slackReply(body string) Reply {
	var message struct {
		Text                string
		Blocks, Attachments []json.RawMessage
	}
	if json.Unmarshal([]byte(body), &message) != nil {
		return Reply{Status: http.StatusBadRequest, Body: "invalid_payload"}
	}
	if len(message.Text)+len(message.Blocks)+len(message.Attachments) == 0 {
		return Reply{Status: http.StatusBadRequest, Body: "no_text"}
	}
	return Reply{Body: "ok"}
}
