package doctor

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/cloud-checkup/cloud-checkup/internal/assistant"
	"github.com/cloud-checkup/cloud-checkup/internal/host"
	"github.com/cloud-checkup/cloud-checkup/internal/schedule"
	"github.com/cloud-checkup/cloud-checkup/internal/transport"
)

// What a run uses where it is set, though no manifest names it.
var (
	proxyVariables = []string{"HTTPS_PROXY", "https_proxy"}
	modelVariables = []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_BEDROCK"}
)

// scheduled looks for what works in this shell, and would not under a scheduler.
// What fails in both has its item already.
func (e *exam) scheduled(ctx context.Context) []Item {
	whole := required("scheduled")
	switch {
	case e.project == nil:
		return []Item{whole.skip(noManifest)}
	case e.project.Manifest.Schedule == nil:
		return []Item{whole.skip("the manifest has no schedule")}
	}
	m, bare := e.project.Manifest, *e
	bare.vars = e.fileVars.With(schedule.Environment(m, e.Shell))

	here, there := e.dependents(ctx), bare.dependents(ctx)
	if e.inspects() {
		if item := claude(ctx, e.vars); item.Status == Passed {
			here, there = append(here, item), append(there, claude(ctx, bare.vars))
		}
	}
	var items []Item
	for _, item := range there {
		if item.Status == Failed && slices.ContainsFunc(here, func(other Item) bool { return other.ID == item.ID && other.Status == Passed }) {
			if strings.HasPrefix(item.ID, "env:") {
				item.Mend = "move it to the manifest's env_file: a scheduler reads no shell profile"
			}
			// An optional webhook that the shell has is one that the weekly run is meant to have.
			item.Required = item.Required || item.ID == "env:"+m.Slack.WebhookEnv
			item.ID, item.Detail = "scheduled:"+item.ID, "under a scheduler: "+item.Detail
			items = append(items, item)
		}
	}
	if len(items) == 0 {
		items = append(items, whole.pass("it finds every tool and variable that this shell does"))
	}
	return slices.Concat(items, e.lostVariables(bare.vars), []Item{lastingLogin(m.Account)})
}

// dependents returns the items that depend on the variables.
func (e *exam) dependents(ctx context.Context) []Item {
	m := e.project.Manifest
	return slices.Concat(surroundings(m, e.vars), repository(ctx, m, e.vars), e.ofManifest())
}

func claude(ctx context.Context, vars host.Vars) Item {
	cli, err := assistant.FindClaude(ctx, vars)
	return required("assistant:"+assistant.Claude().Name).unless(err, cli.Path+", version "+cli.Version)
}

func (e *exam) lostVariables(bare host.Vars) []Item {
	used := e.vars.Only(proxyVariables...)
	if e.inspects() {
		used = used.With(e.vars.Only(modelVariables...))
	}
	var items []Item
	for _, name := range slices.Sorted(maps.Keys(used)) {
		if isSet(used, name) && !isSet(bare, name) {
			items = append(items, optional("scheduled:env:"+name).fail("it is set in this shell only", "if the run needs it, add it to the manifest's env_file"))
		}
	}
	return items
}

func lastingLogin(account string) Item {
	item := optional("scheduled:login")
	if transport.IsServiceAccount(account) {
		return item.pass("a service account is never asked to sign in again")
	}
	return item.fail(account+" is a personal login, which may expire; scheduled runs are then INCONCLUSIVE", "pin a service account that has only the viewer roles")
}
