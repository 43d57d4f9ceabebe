package doctor

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"syscall"

	"github.com/cloud-checkup/cloud-checkup/identity"
	"github.com/cloud-checkup/cloud-checkup/internal/gitrepo"
	"github.com/cloud-checkup/cloud-checkup/internal/host"
	"github.com/cloud-checkup/cloud-checkup/internal/manifest"
	"github.com/cloud-checkup/cloud-checkup/internal/pipeline"
	"github.com/cloud-checkup/cloud-checkup/internal/transport"
	"github.com/cloud-checkup/cloud-checkup/modules"
	"github.com/cloud-checkup/cloud-checkup/modules/plugin"
	"github.com/cloud-checkup/cloud-checkup/probes/localjob"
)

const (
	underSkip       = "its rows are under skip"
	keyFileVariable = "GOOGLE_APPLICATION_CREDENTIALS"
)

func (e *exam) machine(ctx context.Context) []Item {
	if e.project == nil {
		return []Item{required("tools").skip(noManifest)}
	}
	m := e.project.Manifest
	return slices.Concat(surroundings(m, e.vars), repository(ctx, m, e.vars), outputsOfJobs(m), e.folders())
}

// surroundings returns the programs and variables that a run with vars needs.
func surroundings(m *manifest.Manifest, vars host.Vars) []Item {
	items := []Item{credentials(m, vars)}
	if len(m.LocalJobs) > 0 {
		items = append(items, jobManager(m, vars))
	}
	checks := checksOfStores(m)
	for _, store := range m.DataStores {
		if len(checks[store.Name]) == 0 {
			items = append(items, required("store:"+store.Name).skip(underSkip))
		} else {
			items = append(items, storeNeeds(store, checks[store.Name], vars)...)
		}
	}
	if len(m.Slack.Command) > 0 {
		items = append(items, program(required("slack.command"), m.Slack.Command[0], vars, "install it, or write its full path in slack.command"))
	} else {
		items = append(items, secretURL(m.Slack.WebhookEnv, vars, "so no verdict is sent"))
	}
	if m.HeartbeatEnv != "" {
		items = append(items, secretURL(m.HeartbeatEnv, vars, "so no heartbeat is sent"))
	}
	// Stores may share a plugin or a variable.
	seen := map[string]bool{}
	return slices.DeleteFunc(items, func(item Item) bool {
		defer func() { seen[item.ID] = true }()
		return seen[item.ID]
	})
}

func credentials(m *manifest.Manifest, vars host.Vars) Item {
	if m.Credentials == manifest.CredentialsADC {
		item := required("env:" + keyFileVariable)
		if vars[keyFileVariable] == "" {
			return item.skip("it is not set, so gcloud's application default login or the metadata server is used")
		}
		if syscall.Access(vars.Expand(vars[keyFileVariable]), mayRead) != nil {
			return item.fail("it names no file that can be read", "set it to the path of the credentials file of "+m.Account)
		}
		return item.pass("it names a file")
	}
	item := required("tool:gcloud")
	path, found := identity.FindGcloud(vars)
	switch {
	case found:
		return item.pass(path)
	case vars["CC_GCLOUD"] != "":
		return item.fail("CC_GCLOUD names no program", "set it to the path of gcloud, or unset it")
	default:
		return item.fail("it is not on PATH or in its usual install folders", "install the Google Cloud CLI, set CC_GCLOUD to its path, or use credentials: adc")
	}
}

func jobManager(m *manifest.Manifest, vars host.Vars) Item {
	item := required("tool:local-jobs")
	if _, runs := scopeOf(m, "local-job"); !runs {
		return item.skip(underSkip)
	}
	path, err := localjob.FindManager(vars)
	return item.unless(err, path)
}

func storeNeeds(store manifest.Store, checks []string, vars host.Vars) []Item {
	var items []Item
	_, builtIn := pipeline.Modules().For(store.Type)
	if !builtIn {
		name := plugin.Program(store.Type)
		items = append(items, program(required("plugin:"+store.Type), name, vars, "install "+name+", or correct the type of "+store.Name))
	}
	var names []string
	// Google's stores are read as the pinned account, whatever their entry names.
	asAccount := store.Type == "bigquery" || store.Type == "firestore" || store.Type == "cloud-sql" && store.ConnectionEnv == keyFileVariable
	if store.ConnectionEnv != "" && !asAccount {
		names = append(names, store.ConnectionEnv)
	}
	if store.Atlas != nil && builtIn && slices.Contains(checks, modules.CheckBackup) && (store.Backup == "" || store.Backup == manifest.BackupAdminAPI) {
		names = append(names, store.Atlas.ClientIDEnv, store.Atlas.ClientSecretEnv)
	}
	for _, name := range names {
		items = append(items, variable(required("env:"+name), name, vars, "and the store "+store.Name+" needs it"))
	}
	return items
}

func program(item Item, name string, vars host.Vars, mend string) Item {
	if path, found := vars.Find(name); found {
		return item.pass(path)
	}
	return item.fail(name+" was not found, or is not executable", mend)
}

func isSet(vars host.Vars, name string) bool { return strings.TrimSpace(vars[name]) != "" }

func variable(item Item, name string, vars host.Vars, consequence string) Item {
	if isSet(vars, name) {
		return item.pass("it is set")
	}
	return item.fail("it is not set, "+consequence, "set "+name+" in the manifest's env_file, or in the environment")
}

// secretURL is optional while the variable is unset. Once set, it must work.
func secretURL(name string, vars host.Vars, consequence string) Item {
	if !isSet(vars, name) {
		return variable(optional("env:"+name), name, vars, consequence)
	}
	item := required("env:" + name)
	if address, err := url.Parse(strings.TrimSpace(vars[name])); err != nil || address.Host == "" || !transport.Confidential(address) {
		return item.fail("it does not hold an https URL", "set it to the whole URL; plain http is only for loopback")
	}
	return item.pass("it is set")
}

func repository(ctx context.Context, m *manifest.Manifest, vars host.Vars) []Item {
	if m.Repo == "" {
		return nil
	}
	item := required("repo")
	if _, runs := scopeOf(m, "currency"); !runs {
		return []Item{item.skip(underSkip)}
	}
	repo, err := gitrepo.Open(ctx, m.Repo, vars)
	if err != nil {
		return []Item{item.unless(err, "")}
	}
	names := []string{"HEAD"}
	if m.Branch != "" {
		names = []string{m.Branch, "origin/" + m.Branch}
	}
	for _, name := range names {
		if commit, err := repo.Resolve(ctx, name); err != nil || commit != "" {
			return []Item{item.unless(err, fmt.Sprintf("%s, with %s at %s", repo.Root, name, gitrepo.Short(commit)))}
		}
	}
	return []Item{item.fail(repo.Root+" has no commit on "+names[0], "fetch the branch, or correct repo and branch in the manifest")}
}
